// The real binary, and its API for what a test sets up or checks behind the console's back.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { after } from "node:test";
import { promisify } from "node:util";
import { setting } from "./settings.ts";
import { until } from "./until.ts";

export const PASSWORD = "correct horse battery";
/** Beside the copy that the suite runs from, so that all hosts and later runs share it. */
const CACHE = process.env.TENON_CACHE ?? join(import.meta.dirname, "../../cache");

export class Host {
  readonly url: string;
  /** The one-time link that the first start printed. */
  readonly firstLink: string;
  readonly #data: string;
  readonly #token: string;

  private constructor(greeting: { url: string; sign_in: string }, data: string, token: string) {
    this.url = greeting.url;
    this.firstLink = greeting.sign_in;
    this.#data = data;
    this.#token = token;
  }

  /** Call it at the top of a file: the host ends with that file's tests. */
  static async start(...flags: string[]): Promise<Host> {
    const data = await mkdtemp(join(tmpdir(), "tenon-"));
    const built = process.env.TENON_CONSOLE_DIR;
    const child = spawn(
      setting("TENON_BIN"),
      ["serve", "--json", "--listen=127.0.0.1:0", ...(built ? ["--console", built] : []), ...flags],
      { env: { TENON_DATA: data, TENON_CACHE: CACHE } },
    );
    const closed = once(child, "close");
    process.once("exit", () => child.kill("SIGKILL"));
    after(async () => {
      child.kill("SIGKILL");
      await closed;
      await rm(data, { recursive: true });
    });
    const log = text(child.stderr);
    const greeted = once(createInterface(child.stdout), "line");
    const [greeting] = await Promise.race([greeted, closed.then(() => [])]);
    if (!greeting) assert.fail(await log);
    const token = await readFile(join(data, "admin.token"), "utf8");
    return new Host(JSON.parse(greeting), data, token.trim());
  }

  /** As the host's administrator. A path with no leading slash is within the workspace `default`. */
  fetch(method: string, path: string, body?: object): Promise<Response> {
    return fetch(new URL(path, `${this.url}/v1/workspaces/default/`), {
      method,
      headers: { authorization: `Bearer ${this.#token}` },
      body: body instanceof Blob ? body : body && JSON.stringify(body),
    });
  }

  /** Like `fetch`, for a request that must succeed. Returns its JSON. */
  async api(method: string, path: string, body?: object) {
    const response = await this.fetch(method, path, body);
    const answer = await response.text();
    assert(response.ok, `${method} ${path}: ${answer}`);
    return answer && JSON.parse(answer);
  }

  /** Runs the command line, which must succeed, as the host's administrator. */
  async tenon(...args: string[]): Promise<string> {
    const env = { TENON_DATA: this.#data, TENON_CACHE: CACHE };
    return (await promisify(execFile)(setting("TENON_BIN"), args, { env })).stdout.trim();
  }

  /** A person with `PASSWORD`, and a role in the workspace `default`. */
  async addPerson(name: string, role: "viewer" | "member" | "admin"): Promise<void> {
    const { link } = await this.api("POST", "/v1/users", { name, roles: { default: role } });
    await this.api("POST", `/v1/invitations/${link.split("/").at(-1)}`, { password: PASSWORD });
  }

  async enableProbe(): Promise<void> {
    await this.tenon("plugin", "install", setting("PROBE_WASM"));
    await this.tenon("enable", "probe");
  }

  /** Starts a thread of `helper`, and waits until its run has that status. Returns its id. */
  async converse(
    text: string,
    { status = "completed", project = "personal" } = {},
  ): Promise<string> {
    const { id } = await this.api("POST", "threads", {
      agent: "helper",
      project,
      message: { text },
    });
    await until(`the run is ${status}`, async () => {
      const { run } = await this.api("GET", `threads/${id}`);
      assert.equal(run.error, null);
      return run.status === status;
    });
    return id;
  }

  /** The model `scripted`, and the agent `helper` that has it. */
  async addHelper(upstream: string): Promise<void> {
    await this.api("PUT", "models/scripted", {
      provider: "openai",
      model: "scripted",
      base_url: upstream,
      context: 10_000_000,
      prices: { input: 3, output: 15 },
    });
    await this.api("POST", "agents", { name: "helper", model: "scripted", titles: false });
  }
}
