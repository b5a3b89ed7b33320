import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import {
  dialog,
  disclosed,
  fill,
  follow,
  go,
  loaded,
  pick,
  press,
  row,
  sees,
  submit,
  tick,
  visit,
} from "./harness/person.ts";
import { wordCounter } from "./harness/samples.ts";
import { until } from "./harness/until.ts";

const host = await Host.start();
await host.addPerson("ada", "admin");
await host.addPerson("mel", "member");
await host.addPerson("vera", "viewer");

const shelf = await mkdtemp(join(tmpdir(), "plugins-"));
after(() => rm(shelf, { recursive: true }));

const grantOf = async (name: string) =>
  (await host.api("GET", "plugins")).plugins.find((it: { name: string }) => it.name === name)
    ?.grant;
const leases = async () => (await host.api("GET", "sandboxes")).leases;
const checkbox = (page: Page, name: RegExp) => page.getByRole("checkbox", { name });

async function run(page: Page, values: Record<string, string>): Promise<void> {
  await fill(dialog(page), values);
  await press(dialog(page), "Run");
}

/** Asks the host itself, since not every resolver knows `*.localhost`. */
function preview(link: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const headers = { host: new URL(link).host };
    get(host.url, { headers }, (response) => resolve(text(response))).on("error", reject);
  });
}

test("a driver's command is shown whole, and waits for a host administrator's yes", async (t) => {
  const { commands } = (await host.api("GET", "/v1/plugins/bubblewrap")).manifest.capabilities
    .process;
  const ada = await visit(t, host, "/plugins/bubblewrap?consent=1", { as: "ada" });
  assert(await checkbox(ada, /Run bwrap/).isDisabled());

  const page = await visit(t, host, "/sandboxes");
  await follow(page, "All drivers");
  await press(page, "Enable bubblewrap");
  await sees(dialog(page), commands.start);
  assert(!(await checkbox(page, /Run bwrap/).isChecked()));
  await tick(page, /Run bwrap/);
  await inspect(page, "sandboxes-consent");
  await submit(page, "Allow and enable");
  assert.deepEqual((await grantOf("bubblewrap")).commands, commands);
  await loaded(page, "bubblewrap");
  await sees(page, commands.start);
  await inspect(page, "sandboxes-driver");
  await go(page, "/plugins?tab=drivers");
  await row(page, "bubblewrap", "run bwrap", "Privileged").waitFor();
  await inspect(page, "sandboxes-drivers");
});

test("a Linux sandbox runs a script, serves a preview and is stopped", async (t) => {
  await host.tenon("enable", "bubblewrap", "--yes");
  await host.api("PUT", "files/index.html", new Blob(["Hello from inside"]));
  const { id } = await host.api("POST", "sandboxes", { drivers: ["bubblewrap"], name: "site" });
  const page = await visit(t, host, "/sandboxes");
  await pick(page, "site", "Run a script");
  await run(page, { Script: "cat index.html; exit 3" });
  await sees(dialog(page), "Hello from inside");
  await sees(dialog(page), "Exit code 3");
  await run(page, { Script: "sleep 600" });
  await until("the script runs", async () => (await leases())[0].jobs === 1);
  await press(dialog(page), "Close");
  await until("closing has killed it", async () => (await leases())[0].jobs === 0);

  const script = "python3 -m http.server 8000";
  const server = await host.fetch("POST", `sandboxes/${id}/exec`, { script, stream: true });
  const served = server.text();
  await row(page, "site", "Running 1 job").waitFor();
  await row(page, "bubblewrap", /\d of \d/).waitFor();
  await inspect(page, "sandboxes-leased");
  await pick(page, "site", "Preview a port");
  await fill(dialog(page), { Port: "8000" });
  await press(dialog(page), "Make link");
  const link = await disclosed(page, /^http:.*\.localhost/);
  await inspect(page, "sandboxes-preview");
  await until("the link works", async () => (await preview(link)) === "Hello from inside");
  await press(dialog(page), "Done");

  await pick(page, "site", "Stop");
  await submit(page, "Stop");
  assert.match(await served, /stopped/);
  assert.match(await preview(link), /ended/);
});

test("a driver that cannot start says why", async (t) => {
  await host.api("POST", "/v1/workspaces", { name: "broken" });
  const grant = { commands: { start: "no-such-program-here" } };
  await host.api("POST", "../broken/plugins/bubblewrap", { grant });
  const page = await visit(t, host, "/", { statuses: [400, 409, 422, 502, 503] });
  await page.goto("w/broken/sandboxes");
  await press(page, "Run a script");
  await run(page, { Driver: "bubblewrap: Linux, on the host's machine", Script: "true" });
  await sees(dialog(page).getByRole("alert"), "no-such-program-here");
  await press(dialog(page), "Close");
  await row(page, "bubblewrap", "Not working").waitFor();
  await sees(page.getByRole("alert"), "no-such-program-here");
  await inspect(page, "sandboxes-problem");
});

test("narrowing a grant keeps its sandboxes and commands, and full control is spelled out", async (t) => {
  const file = join(shelf, "keen.wasm");
  const manifest = `name = "keen"
version = "1.0.0"
capabilities.files = { access = "write", reason = "to count" }
capabilities.sandboxes = { names = ["linux"], reason = "to build" }
capabilities.process = { commands = { say = "echo {any}" }, reason = "to report" }`;
  await writeFile(file, await wordCounter(manifest));
  await host.tenon("plugin", "install", file);
  const commands = { say: "echo {word}", engine: `unix:${shelf}/unused.sock` };
  const grant = { files: "write", sandboxes: ["js", "linux"], commands };
  await host.api("POST", "plugins/keen", { grant });
  const before = await grantOf("keen");

  const page = await visit(t, host, "/plugins");
  await row(page, "keen", "full control of this machine").waitFor();
  await follow(page, "keen");
  await sees(page, "Run programs in a Linux sandbox");
  await press(page, "Change grant");
  assert(await checkbox(page, /Use the socket .* full control of this machine/).isChecked());
  assert(!(await checkbox(page, /full control of this machine.*echo \{any\}/).isChecked()));
  await tick(page, "Only read files");
  await inspect(page, "sandboxes-change-grant");
  await submit(page, "Save grant");
  assert.deepEqual(await grantOf("keen"), { ...before, files: "read" });

  await press(page, "Change grant");
  await tick(page, /Use the socket/);
  await tick(page, /Run JavaScript/);
  await submit(page, "Save grant");
  const after = await grantOf("keen");
  assert.deepEqual([after.commands, after.sandboxes], [{ say: "echo {word}" }, ["linux"]]);
});

test("a secret for sandboxes needs no host, and stays one when it is edited", async (t) => {
  const terms = async () => (await host.api("GET", "secrets")).secrets[0].terms;
  const page = await visit(t, host, "/secrets");
  await press(page, "Add secret");
  await tick(page, "Give sandboxes the real value");
  await inspect(page, "sandboxes-secret");
  await submit(page, "Save", { Name: "DATABASE", Value: "the first password" });
  await row(page, "DATABASE", "Sandboxes get the real value").waitFor();
  await pick(page, "DATABASE", "Edit");
  await submit(page, "Save", { Value: "the second password", Hosts: "db.example.com" });
  assert.equal((await terms()).in_sandbox, true);
  await pick(page, "DATABASE", "Edit");
  await tick(page, "Personal");
  await submit(page, "Save");
  assert.equal((await terms()).in_sandbox, undefined);
});

test("a member runs JavaScript, and an admin can only stop that sandbox", async (t) => {
  const page = await visit(t, host, "/sandboxes", { as: "mel" });
  await sees(page, "No sandbox is leased");
  await row(page, "js", "JavaScript, inside WebAssembly").waitFor();
  await inspect(page, "sandboxes-empty");
  await press(page, "Run a script");
  await run(page, {
    Driver: "js: JavaScript, inside WebAssembly",
    Script: 'console.log("<b>" + 6 * 7)',
  });
  await sees(dialog(page).getByRole("status"), "<b>42");
  await sees(dialog(page), "Exit code 0");
  await run(page, { Script: 'throw new Error("no luck")' });
  await sees(dialog(page).getByRole("status"), "no luck");
  await sees(dialog(page), "Exit code 1");
  await inspect(page, "sandboxes-run");
  await press(dialog(page), "Close");

  const [{ id }] = await leases();
  await press(page, `Actions for ${id}`);
  assert.deepEqual(await page.getByRole("menuitem").allInnerTexts(), ["Run a script", "Stop"]);

  const viewer = await visit(t, host, "/sandboxes", { as: "vera" });
  await sees(viewer, "No sandbox is leased");
  assert.equal(await viewer.getByRole("main").getByRole("button").count(), 0);

  const admin = await visit(t, host, "/sandboxes");
  await row(admin, id, "mel").waitFor();
  await press(admin, `Actions for ${id}`);
  assert.deepEqual(await admin.getByRole("menuitem").allInnerTexts(), ["Stop"]);
  await admin.getByRole("menuitem").click();
  await submit(admin, "Stop");
  await sees(admin, "No sandbox is leased");
  assert.deepEqual(await leases(), []);
});
