// Services with something in them.

import type { Host } from "./host.ts";
import { setting } from "./settings.ts";
import { until } from "./until.ts";
import type { Upstream } from "./upstream.ts";

/** As the host's administrator. Returns the method's result. */
export async function call(host: Host, service: string, method: string, args: object = {}) {
  return (await host.api("POST", `services/${service}/methods/${method}`, args)).result;
}

/** With all that each asks for. */
export async function enable(host: Host, ...plugins: string[]): Promise<void> {
  for (const name of plugins) await host.api("POST", `plugins/${name}`, { grant_requests: true });
}

/** Stores the files, and waits until `knowledge` has read them or failed to. */
export async function addDocuments(host: Host, files: Record<string, string>, tags: string[] = []) {
  for (const [path, text] of Object.entries(files))
    await host.api("PUT", `files/${encodeURI(path)}`, new Blob([text]));
  await call(host, "knowledge", "add", { sources: Object.keys(files), tags });
  await until("all is read", async () => (await call(host, "knowledge", "status")).waiting === 0);
}

export function instructions(name: string, description: string, body: string): string {
  return `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n${body}\n`;
}

/** Has `helper` run, and the model then find this in the run. Lessons come about in no other way. */
export async function teach(host: Host, upstream: Upstream, findings: object): Promise<void> {
  const lessons = async () => JSON.stringify(await call(host, "memory", "lessons"));
  const before = await lessons();
  upstream.reply("Noted.");
  upstream.reply(JSON.stringify(findings));
  await host.converse("I work in oak, so measure twice.");
  await until("the run is reviewed", async () => (await lessons()) !== before);
}

/** Enables the ledger, with an event for each topic that fails until the thing it names is stored. */
export async function addDeadLetters(host: Host, needs: Record<string, string>): Promise<void> {
  await host.tenon("plugin", "install", setting("LEDGER_WASM"));
  await enable(host, "ledger");
  const steps = Object.entries(needs).map(([topic, needs]) => ({
    publish: [topic, { needs }, null],
  }));
  await call(host, "ledger", "write", { steps });
  await until("they are dead letters", async () => {
    const { letters } = await host.api("GET", "services/ledger/dead-letters");
    return letters.length === steps.length;
  });
}
