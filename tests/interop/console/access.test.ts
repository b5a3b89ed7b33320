import assert from "node:assert/strict";
import { test } from "node:test";
import { openTab } from "./harness/browser.ts";
import { Host, PASSWORD } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import {
  account,
  button,
  dialog,
  disclosed,
  fill,
  follow,
  loaded,
  pick,
  press,
  row,
  sees,
  signIn,
  submit,
  tick,
  visit,
} from "./harness/person.ts";

const host = await Host.start();

const login = async (user: string) =>
  (
    await fetch(`${host.url}/v1/login`, {
      method: "POST",
      body: JSON.stringify({ user, password: PASSWORD }),
    })
  ).status;

test("an invitation's link lets a person choose a password and sign in", async (t) => {
  const page = await visit(t, host, "/members");
  await press(page, "Invite");
  await fill(dialog(page), { "Email or user name": "ada@example.com" });
  await tick(page, "Viewer");
  await inspect(page, "members-invite");
  await press(page, "Make the link");
  const link = await disclosed(page, /\/invite\//);
  await submit(page, "Done");
  await row(page, "ada@example.com", "Invited", "viewer").waitFor();

  const hers = await openTab(t, host.url);
  await hers.goto(link);
  for (const input of await hers.locator("input[type=password]").all()) await input.fill(PASSWORD);
  await hers.getByRole("button").click();
  await sees(hers, "Your password is set");
  await hers.getByRole("link").click();
  await signIn(hers, "ada@example.com");
  await sees(account(hers, "ada@example.com"), "viewer");
});

test("a person's role is changed, and they are disabled, reset and removed", async (t) => {
  await host.addPerson("bob", "viewer");
  const page = await visit(t, host, "/members");
  await pick(page, "bob", "Change the role");
  await tick(page, "Admin");
  await submit(page, "Save");
  await row(page, "bob", "admin").waitFor();

  await pick(page, "bob", "Disable");
  await submit(page, "Disable");
  assert.equal(await login("bob"), 401);
  await pick(page, "bob", "Enable");
  await submit(page, "Enable");
  assert.equal(await login("bob"), 200);

  await pick(page, "bob", "Reset the password");
  await press(dialog(page), "Reset the password");
  await disclosed(page, /\/invite\//);
  await submit(page, "Done");
  assert.equal(await login("bob"), 401);

  await pick(page, "bob", "Remove");
  await submit(page, "Remove");
  await row(page, "bob").waitFor({ state: "detached" });

  await press(page, "Give a role");
  await submit(page, "Save", { "Person or group": "group:Platform/Ops" });
  await row(page.getByRole("table", { name: "Groups" }), "Platform/Ops", "member").waitFor();
});

test("a token is shown once, reaches what it names, and ends when it is revoked", async (t) => {
  const page = await visit(t, host, "/tokens");
  await press(page, "Create a token");
  await fill(dialog(page), { Name: "laptop", "Only these tools": "time_*" });
  await inspect(page, "tokens-add");
  await press(dialog(page), "Create");
  const token = await disclosed(page, /^tenon_/);
  await inspect(page, "tokens-shown");
  await submit(page, "Done");
  assert(!(await page.content()).includes(token));

  const call = async (tool: string) => {
    const request = { method: "POST", headers: { authorization: `Bearer ${token}` }, body: "{}" };
    return (await fetch(`${host.url}/v1/workspaces/default/tools/${tool}`, request)).status;
  };
  assert.deepEqual([await call("time_now"), await call("files_list")], [200, 403]);
  await pick(page, "laptop", "Revoke");
  await submit(page, "Revoke");
  assert.equal(await call("time_now"), 401);
});

test("a rule that asks makes a call wait for a decision on the page of approvals", async (t) => {
  const page = await visit(t, host, "/policy");
  await press(page, "Add rule");
  await submit(page, "Save", { Tools: "time_*" });
  await row(page, "time_*", "Ask", "time_now").waitFor();

  const call = async () =>
    (await host.fetch("POST", "tools/time_now", { zone: "Europe/Oslo" })).status;
  assert.equal(await call(), 403);
  await page.getByRole("link", { name: "Approvals" }).click();
  const request = page.getByRole("article", { name: "time_now" });
  await sees(request, "Europe/Oslo");
  await press(request, "Deny");
  await sees(request, "Denied by administrator");
  assert.equal(await call(), 403);
  await press(request, "Approve");
  await sees(request, "Approved by administrator");
  assert.equal(await call(), 200);

  await follow(page, "Policy");
  await pick(page, "time_*", "Remove");
  await submit(page, "Remove");
  await sees(page, "Every tool is allowed");
});

test("the audit log is filtered, and pages back to its oldest match", async (t) => {
  for (let n = 1; n <= 60; n++)
    await host.api("PUT", `budgets/b${n}`, { limit: n, period: "daily" });
  await host.api("POST", "/v1/workspaces", { name: "elsewhere" });
  const page = await visit(t, host, "/audit");
  const target = (name: string) => page.getByRole("table").getByText(name, { exact: true }).first();
  await fill(page, { Action: "budget", Who: "administrator" });
  await target("b60").waitFor();
  await page.reload();
  await target("b11").waitFor();
  assert.equal(await target("b10").count(), 0);
  await press(page, "Show older");
  await target("b1").waitFor();
  assert.equal(await page.getByRole("row").count(), 1 + 60);

  await fill(page, { Action: "workspace.create" });
  await tick(page, "The whole host");
  await target("elsewhere").waitFor();
  await fill(page, { To: "2001-01-01" });
  await sees(page, "No entry matches");
});

test("a workspace is made, given a quota, and deleted once its name is typed", async (t) => {
  // What the page has on screen is read once more before it leaves the deleted workspace.
  const page = await visit(t, host, "/workspaces", { statuses: [404] });
  await press(page, "New workspace");
  await submit(page, "Create", { Name: "team" });
  await follow(row(page, "files, time").filter({ hasText: "team" }), "team");
  await sees(page, "The quota of team");
  await press(page, "Change quota");
  await submit(page, "Save", { "Storage, in GiB": "0.5", "Rate of calls": "100/s" });
  await sees(page, "of 512 MiB");
  const { quota } = await host.api("GET", "/v1/workspaces/team/quota");
  assert.deepEqual(quota, { storage_bytes: 2 ** 29, calls: null, rate: "100/s" });

  await pick(page, "team", "Delete");
  assert(await button(dialog(page), "Delete").isDisabled());
  await inspect(page, "workspaces-delete");
  await submit(page, "Delete", { "Type team to confirm": "team" });
  await page.waitForURL("**/w/default");
  assert.equal((await host.fetch("GET", "/v1/workspaces/team/quota")).status, 404);
});

test("the master key is rotated, and the session outlasts it", async (t) => {
  const page = await visit(t, host, "/workspaces");
  await press(page, "Rotate the key");
  await submit(page, "Rotate");
  await sees(page, "The master key is now");
  await follow(page, "Audit log");
  await loaded(page, "Audit log");
  await tick(page, "The whole host");
  await row(page, "key.rotate").waitFor();
});
