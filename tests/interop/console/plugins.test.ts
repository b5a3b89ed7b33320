import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import { serve, startWitness } from "./harness/loopback.ts";
import {
  button,
  chooseFiles,
  dialog,
  fill,
  follow,
  go,
  pick,
  press,
  row,
  sees,
  submit,
  tick,
  visit,
} from "./harness/person.ts";
import { wordCounter } from "./harness/samples.ts";

const host = await Host.start();
await host.enableProbe();

const shelf = await mkdtemp(join(tmpdir(), "catalog-"));
after(() => rm(shelf, { recursive: true }));
for (const name of ["linked", "listed"]) {
  const manifest = `name = "${name}"\nversion = "1.2.0"\ndescription = "Counts ${name} words"`;
  await writeFile(join(shelf, `${name}.wasm`), await wordCounter(manifest));
}
await host.tenon("plugin", "index", shelf);
const catalog = await serve(async (request, response) => {
  const file = await readFile(join(shelf, basename(request.url ?? ""))).catch(() => undefined);
  response.writeHead(file ? 200 : 404).end(file);
});

const ASKS = `
name = "words"
version = "1.0.0"
capabilities.files = { access = "write", reason = "to count the words of files" }
capabilities.tools = { names = ["time_now", "files_delete"], reason = "to date its counts" }`;

const result = (page: Page) => page.getByRole("region", { name: "Result" });
const grantOf = async (name: string) =>
  (await host.api("GET", "plugins")).plugins.find((it: { name: string }) => it.name === name)
    ?.grant;

/** From the install dialog's first step to a plugin that is enabled with all that it asks for. */
async function installAndEnable(page: Page, name: string): Promise<void> {
  await press(page, "Review");
  await press(dialog(page), "Install");
  await sees(dialog(page), `Enable ${name}`);
  await submit(page, "Allow and enable");
  assert.equal((await host.api("POST", `tools/${name}_count`, { text: "a b" })).result, 2);
}

test("an upload is reviewed, gets only what is agreed to, and is called in the playground", async (t) => {
  const page = await visit(t, host, "/plugins");
  await press(page, "Install plugin");
  const buffer = await wordCounter(ASKS);
  await chooseFiles(page, "Choose a file", [
    { name: "words.wasm", mimeType: "application/wasm", buffer },
  ]);
  await press(page, "Review");
  await sees(dialog(page), "Read, change and delete this workspace's files");
  assert.equal((await host.fetch("GET", "/v1/plugins/words")).status, 404);
  await inspect(page, "plugins-review");

  await press(dialog(page), "Install");
  await sees(dialog(page), "to count the words of files");
  assert.equal(await grantOf("words"), undefined);
  await tick(page, "Only read files");
  await tick(page, /files_delete/);
  await inspect(page, "plugins-consent");
  await submit(page, "Allow and enable");
  const { files, tools } = await grantOf("words");
  assert.deepEqual({ files, tools }, { files: "read", tools: ["time_now"] });

  await follow(page.getByRole("navigation", { name: "Console" }), "Playground");
  await follow(page, "words_count");
  await fill(page, { text: "one two three four five six seven" });
  await press(page, "Run");
  await sees(result(page), /^7$/);
  await inspect(page, "playground-result");
});

test("a file that is no component is refused in plain words", async (t) => {
  const page = await visit(t, host, "/plugins", { statuses: [400] });
  await press(page, "Install plugin");
  await chooseFiles(page, "Choose a file", [
    { name: "junk.wasm", mimeType: "application/wasm", buffer: Buffer.from("junk") },
  ]);
  await press(page, "Review");
  await sees(dialog(page).getByRole("alert"), /WebAssembly|component/);
});

test("a plugin is installed by its URL", async (t) => {
  const page = await visit(t, host, "/plugins");
  await press(page, "Install plugin");
  await tick(page, "Reference");
  await fill(page, { "URL or OCI reference": `${catalog}/linked.wasm` });
  await installAndEnable(page, "linked");
});

test("a plugin is found in a catalog, and installed from there", async (t) => {
  const page = await visit(t, host, "/plugins");
  await press(page, "Install plugin");
  await tick(page, "Catalog");
  await fill(page, { "Catalog URL": catalog, Words: "listed" });
  await press(page, "Search");
  await tick(page, "listed 1.2.0");
  assert.equal(await dialog(page).getByText("linked").count(), 0);
  await inspect(page, "plugins-catalog");
  await installAndEnable(page, "listed");
});

test("a denial leads to consent for exactly what was denied", async (t) => {
  const before = await grantOf("probe");
  const call = () => host.fetch("POST", "tools/probe_call", { tool: "time_now" });
  const page = await visit(t, host, "/activity");
  assert.equal((await call()).status, 422);
  await press(row(page, "probe_call", "Denied"), "probe_call");
  await inspect(page, "activity-denial");
  await press(page, "Review and allow");
  const consent = page.getByRole("dialog", { name: "Allow probe more" });
  await sees(consent, "Call time_now");
  await inspect(page, "activity-consent");
  await press(consent, "Allow");
  await sees(page, "Now allowed");
  assert.deepEqual(await grantOf("probe"), { ...before, tools: ["time_now"] });
  assert.equal((await call()).status, 200);
});

test("a denial that only a privileged grant would lift leads nowhere", async (t) => {
  const nearby = await startWitness();
  const page = await visit(t, host, "/playground?tool=probe_http", { statuses: [422] });
  await fill(page, { url: nearby.url });
  await press(page, "Run");
  await sees(result(page), /^Denied$/);
  assert.equal(await button(page, "Review and allow").count(), 0);

  await go(page, "/activity");
  await press(row(page, "probe_http", "Denied"), "probe_http");
  await sees(dialog(page), new URL(nearby.url).host);
  assert.equal(await button(page, "Review and allow").count(), 0);
  assert.deepEqual(nearby.paths, []);
});

test("a canary is promoted, a version rolled back to, and a stale page changes nothing", async (t) => {
  const install = async (version: string, ...flags: string[]): Promise<void> => {
    const file = join(shelf, "tried.wasm");
    await writeFile(file, await wordCounter(`name = "tried"\nversion = "${version}"`));
    await host.tenon("plugin", "install", file, ...flags);
  };
  const current = async (): Promise<string> => (await host.api("GET", "/v1/plugins/tried")).version;
  await install("1.0.0");
  await install("1.1.0", "--canary", "10%");
  const page = await visit(t, host, "/plugins/tried");
  await page.getByRole("tab", { name: "Versions" }).click();
  await press(page, "Promote");
  await submit(page, "Promote");
  assert.equal(await current(), "1.1.0");
  await pick(page, "1.0.0", "Roll back to it");
  await submit(page, "Roll back");
  assert.equal(await current(), "1.0.0");

  await install("1.2.0", "--canary", "10%");
  // A hidden tab does not poll. A poll that saw the next canary would close the dialog.
  await page.addInitScript(() => {
    Object.defineProperty(document, "visibilityState", { value: "hidden" });
  });
  await page.reload();
  await press(page, "Promote");
  await install("1.3.0", "--canary", "10%");
  await press(dialog(page), "Promote");
  await sees(page, "nothing was changed");
  assert.equal(await current(), "1.0.0");
});
