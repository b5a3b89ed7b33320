// Every page: with nothing in it, with something, and as a viewer sees it.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { addDevice } from "./harness/device.ts";
import { furnish } from "./harness/furnish.ts";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import { dialog, follow, go, loaded, press, sees, visit } from "./harness/person.ts";
import { Upstream } from "./harness/upstream.ts";

const host = await Host.start();
const { project, thread } = await furnish(host, await Upstream.start());
await addDevice({ after }, host, "lamp");
await host.addPerson("vera", "viewer");

/** Each page's address and heading. */
const PAGES: Record<string, [path: string, heading: string, needsMore?: "than a viewer"]> = {
  home: ["/", "Home"],
  "chat-new": ["/chat", "Chat"],
  "chat-thread": [thread, "What wood do we need?"],
  approvals: ["/approvals", "Approvals"],
  projects: ["/projects", "Projects and files"],
  project: [project, "Kitchen"],
  files: ["/projects/workspace", "Workspace folder"],
  agents: ["/agents", "Agents"],
  "agent-new": ["/agents/new", "New agent", "than a viewer"],
  agent: ["/agents/helper", "helper"],
  "agent-edit": ["/agents/helper/edit", "Edit helper", "than a viewer"],
  plugins: ["/plugins", "Plugins"],
  plugin: ["/plugins/probe", "probe"],
  "plugins-mcp": ["/plugins?tab=mcp", "Plugins"],
  "plugins-drivers": ["/plugins?tab=drivers", "Plugins"],
  "plugin-versions": ["/plugins/probe?tab=versions", "probe"],
  services: ["/services", "Services"],
  service: ["/services/ledger", "ledger"],
  "plugin-service": ["/plugins/memory", "memory"],
  knowledge: ["/knowledge", "Knowledge", "than a viewer"],
  "knowledge-search-form": ["/knowledge?tab=search", "Knowledge", "than a viewer"],
  memory: ["/memory", "Memory", "than a viewer"],
  "memory-lessons": ["/memory?tab=lessons", "Memory", "than a viewer"],
  skills: ["/skills", "Skills", "than a viewer"],
  skill: ["/skills/cut-list", "cut-list", "than a viewer"],
  playground: ["/playground", "Playground"],
  sandboxes: ["/sandboxes", "Sandboxes"],
  models: ["/models", "Models"],
  triggers: ["/triggers", "Triggers", "than a viewer"],
  devices: ["/devices", "Devices", "than a viewer"],
  device: ["/devices/lamp", "lamp", "than a viewer"],
  "devices-tokens": ["/devices?tab=tokens", "Devices", "than a viewer"],
  updates: ["/updates", "Updates", "than a viewer"],
  telemetry: ["/telemetry", "Telemetry", "than a viewer"],
  content: ["/content", "Content", "than a viewer"],
  gameplay: ["/gameplay", "Gameplay", "than a viewer"],
  activity: ["/activity", "Activity"],
  trigger: ["/triggers/inbox", "inbox", "than a viewer"],
  usage: ["/usage", "Usage and budgets"],
  audit: ["/audit", "Audit log", "than a viewer"],
  policy: ["/policy", "Policy"],
  secrets: ["/secrets", "Secrets", "than a viewer"],
  tokens: ["/tokens", "Tokens"],
  members: ["/members", "Members", "than a viewer"],
  workspaces: ["/workspaces", "Workspaces"],
  "not-found": ["/nowhere", "Not found"],
};

const sidebar = (page: Page) => page.getByRole("navigation", { name: "Console" });

test("every page passes axe in both themes, and fits a phone", async (t) => {
  const page = await visit(t, host, "/");
  const linked = await sidebar(page)
    .getByRole("link")
    .evaluateAll((links) => links.map((it) => it.getAttribute("href")));
  const listed = Object.values(PAGES).map(([path]) => `/console/w/default${path}`);
  assert.deepEqual(
    linked.filter((href) => !listed.includes(href ?? "")),
    [],
  );

  for (const [name, [path, heading]] of Object.entries(PAGES)) {
    await t.test(name, async () => {
      await go(page, path);
      await loaded(page, heading);
      await inspect(page, name);
    });
  }
});

test("each page of an empty workspace opens without an error", async (t) => {
  await host.api("POST", "/v1/workspaces", { name: "empty" });
  const page = await visit(t, host, "/");
  await page.goto("w/empty");
  await sees(page, "Get started");
  await inspect(page, "home-empty");
  for (const name of await sidebar(page).getByRole("link").allInnerTexts()) {
    await follow(sidebar(page), name);
    await loaded(page, name);
    assert.equal(await page.getByRole("alert").count(), 0, name);
  }
});

test("a page whose read fails says so, and tries again when asked", async (t) => {
  const page = await visit(t, host, "/", { statuses: [500] });
  const error = { code: "internal", message: "the disk is on fire", hint: null };
  await page.route("**/v1/**/policy", (route) => route.fulfill({ status: 500, json: { error } }));
  await go(page, "/policy");
  await sees(page.getByRole("alert"), "The disk is on fire");
  await page.unrouteAll();
  await press(page, "Try again");
  await sees(page, "files_delete");
});

test("on a phone, the keyboard alone reaches a page and changes something", async (t) => {
  const page = await visit(t, host, "/");
  await page.setViewportSize({ width: 375, height: 740 });
  const tabTo = async (role: "button" | "link", name: string) => {
    const control = page.getByRole(role, { name, exact: true });
    await control.waitFor();
    for (
      let presses = 0;
      !(await control.evaluate((it) => it === document.activeElement));
      presses++
    ) {
      assert(presses < 50, `Tab does not reach ${name}`);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  };
  await tabTo("button", "Open navigation");
  await tabTo("link", "Policy");
  await tabTo("button", "Add rule");
  await dialog(page).locator("input:focus").waitFor();
  await page.keyboard.type("by_keyboard");
  await page.keyboard.press("Enter");
  await sees(page.getByRole("table"), "by_keyboard");
  await page.locator("button:focus", { hasText: "Add rule" }).waitFor();
});

/** The names of all buttons and menu items that a viewer may see. None of them changes anything. */
const READS =
  /^(Actions for |Copy|Download$|Export as |CSV$|Pause$|Latest$|Set |Add to |files_list|plan\.md$|a_name_)/;

async function controls(page: Page): Promise<string[]> {
  const names = async (role: string, within: string) =>
    [
      ...(await page.locator(within).ariaSnapshot()).matchAll(
        RegExp(`- '?${role}(?: "(.*?)")?`, "g"),
      ),
    ].map(([, name]) => name);
  const found = await names("button", "main");
  for (const menu of await page
    .locator("main [aria-haspopup=true], main [aria-haspopup=menu]")
    .all()) {
    await menu.click();
    found.push(...(await names("menuitem", "[role=menu]")));
    await page.getByRole("menu").press("Escape");
  }
  return found;
}

test("a viewer sees no control that changes anything", async (t) => {
  const page = await visit(t, host, "/", { as: "vera" });
  const writes: string[] = [];
  page.on("request", (request) => request.method() === "GET" || writes.push(request.url()));
  for (const [name, [path, heading, needsMore]] of Object.entries(PAGES)) {
    // The addresses that open a form for others must not open one here.
    await go(page, `${path}${path.includes("?") ? "&" : "?"}add=1&consent=1`);
    await loaded(page, needsMore ? "No access" : heading);
    assert.equal(await page.getByRole("dialog").count(), 0, name);
    assert.deepEqual(
      (await controls(page)).filter((control) => !READS.test(control)),
      [],
      name,
    );
  }
  assert.deepEqual(writes, []);

  const admin = await visit(t, host, "/models");
  await loaded(admin, "Models");
  const changes = (await controls(admin)).filter((control) => !READS.test(control));
  assert(
    ["Add model", "Remove"].every((name) => changes.includes(name)),
    "the search finds an admin's",
  );
});

test("the host refuses a viewer's session each change, whatever the page shows", async (t) => {
  const page = await visit(t, host, "/", { as: "vera", statuses: [403] });
  const changes: [string, string, object?][] = [
    ["POST", "tools/time_now", {}],
    ["PUT", "files/mine.txt", {}],
    ["DELETE", "policy/files_write"],
    ["DELETE", "models/smart"],
    ["DELETE", "plugins/probe"],
    ["PUT", "members/vera", { role: "admin" }],
    ["POST", "sandboxes", { drivers: ["js"] }],
    ["POST", "services/memory/methods/remember", { fact: "Mine" }],
    ["POST", "threads", { agent: "helper" }],
  ];
  for (const [method, path, body] of changes) {
    const request = { method, body: JSON.stringify(body), url: `/v1/workspaces/default/${path}` };
    const status = await page.evaluate(async ({ url, ...init }) => {
      const headers = { "tenon-session": localStorage.getItem("tenon.session") ?? "" };
      return (await fetch(url, { ...init, headers })).status;
    }, request);
    assert.equal(status, 403, `${method} ${path}`);
  }
});
