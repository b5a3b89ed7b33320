// The real binary, as a host or an edge. Each ends with the file of tests that started it.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { after } from "node:test";
import { setting } from "./settings.ts";
import { SITE } from "./site.ts";

const SHARED = {
  TENON_CACHE: process.env.TENON_CACHE ?? join(import.meta.dirname, "../../cache"),
  TENON_EDGE_SECRET: randomBytes(32).toString("hex"),
};

const running = new Set<ChildProcess>();
const folder = mkdtempSync(join(tmpdir(), "tenon-"));
process.once("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});
after(async () => {
  await Promise.all([...running].map((child) => stop(child, "SIGKILL")));
  rmSync(folder, { recursive: true });
});

/** Gives the process, and the line of JSON that says it is ready. */
async function launch(args: string[], env: Record<string, string> = {}) {
  const child = spawn(setting("TENON_BIN"), [...args, "--json"], { env: { ...SHARED, ...env } });
  running.add(child);
  const log = text(child.stderr);
  const closed = once(child, "close").then(() => running.delete(child));
  const greeted = once(createInterface(child.stdout), "line");
  const [greeting] = await Promise.race([greeted, closed.then(() => [])]);
  if (!greeting) assert.fail(await log);
  return { child, ...JSON.parse(greeting) };
}

async function stop(child: ChildProcess, signal: NodeJS.Signals): Promise<void> {
  child.kill(signal);
  await once(child, "close");
}

export function startEdge(): Promise<{ url: string; tunnel: string }> {
  return launch(["edge", "--listen=127.0.0.1:0", "--tunnel-listen=127.0.0.1:0"]);
}

export class Host {
  url = "";
  readonly #data = mkdtempSync(join(folder, "data-"));
  #flags: string[] = [];
  #child?: ChildProcess;

  static async start(...flags: string[]): Promise<Host> {
    const host = new Host();
    host.#flags = [`--allow-origin=${SITE}`, ...flags];
    await host.#serve(0);
    return host;
  }

  /** The administrator's. */
  get token(): string {
    return readFileSync(join(this.#data, "admin.token"), "utf8").trim();
  }

  get port(): number {
    return Number(new URL(this.url).port);
  }

  async restart(): Promise<void> {
    if (this.#child) await stop(this.#child, "SIGTERM");
    await this.#serve(this.port);
  }

  /** By HTTP, and it must succeed. A path with no leading slash is within the workspace `default`. */
  async api(method: string, path: string, body?: object) {
    const response = await fetch(new URL(path, `${this.url}/v1/workspaces/default/`), {
      method,
      headers: { authorization: `Bearer ${this.token}` },
      body: body && JSON.stringify(body),
    });
    const answer = await response.text();
    assert(response.ok, `${method} ${path}: ${answer}`);
    return answer && JSON.parse(answer);
  }

  /** An agent with a voice, whose models are at these origins. */
  async addAgent(name: string, chat: string, speech = chat): Promise<void> {
    const [model, transcriber, speaker] = ["mind", "ears", "mouth"].map((it) => `${name}-${it}`);
    for (const each of [model, transcriber, speaker]) {
      const base_url = `${each === model ? chat : speech}/v1`;
      await this.api("PUT", `models/${each}`, { provider: "openai", model: each, base_url });
    }
    const voice = { transcriber, speaker, language: "en" };
    await this.api("POST", "agents", { name, model, titles: false, voice });
  }

  /** The text of each message of a thread, oldest first. */
  async transcript(thread: string): Promise<string[]> {
    const { messages } = await this.api("GET", `threads/${thread}/messages`);
    return messages.map(({ parts }) => parts.map((part) => part.text).join(""));
  }

  async #serve(port: number): Promise<void> {
    const args = ["serve", `--listen=127.0.0.1:${port}`, ...this.#flags];
    ({ child: this.#child, url: this.url } = await launch(args, { TENON_DATA: this.#data }));
  }
}
