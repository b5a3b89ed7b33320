// Hosts and servers on loopback, each of which ends with the test that started it.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import type { Server } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { promisify } from "node:util";

type Environment = Record<string, string>;

export const run = promisify(execFile);
/** Beside the copy that the suite runs from, so that all hosts and later runs share it. */
const CACHE = join(import.meta.dirname, "../cache");

export class Host {
  readonly url: string;
  readonly #data: string;
  #kill = async () => {};

  private constructor(url: string, data: string) {
    this.url = url;
    this.#data = data;
  }

  /** `environment` is all that the host sees of one. It speaks TLS if that names a certificate. */
  static async start(t: TestContext, environment: Environment = {}): Promise<Host> {
    // The public URL holds the port, so the host cannot be left to choose it.
    const origin = environment.TENON_TLS_CERT ? "https://localhost" : "http://127.0.0.1";
    const url = `${origin}:${await freePort()}`;
    const host = new Host(url, await mkdtemp(join(tmpdir(), "tenon-")));
    t.after(async () => {
      await host.#kill();
      await rm(host.#data, { recursive: true });
    });
    await host.restart(environment);
    return host;
  }

  /** Gives the old process no time to save anything. */
  async restart(environment: Environment = {}): Promise<void> {
    await this.#kill();
    const listen = `--listen=127.0.0.1:${new URL(this.url).port}`;
    const child = spawn(setting("TENON_BIN"), ["serve", listen, `--public-url=${this.url}`], {
      env: { TENON_DATA: this.#data, TENON_CACHE: CACHE, ...environment },
    });
    const closed = once(child, "close");
    this.#kill = async () => {
      child.kill("SIGKILL");
      await closed;
    };
    const log = text(child.stderr);
    // It greets on standard output once it is ready.
    const greeted = once(child.stdout, "data").then(() => true);
    if (!(await Promise.race([greeted, closed.then(() => false)]))) assert.fail(await log);
  }

  /** Runs the command line, which must succeed, as the host's administrator. */
  async tenon(args: string[], { input = "", env = {} } = {}): Promise<string> {
    const running = run(setting("TENON_BIN"), args, { env: { TENON_DATA: this.#data, ...env } });
    running.child.stdin?.end(input || undefined);
    return (await running).stdout.trim();
  }

  async enableProbe(...grant: string[]): Promise<void> {
    await this.tenon(["plugin", "install", setting("PROBE_WASM"), "--name=probe"]);
    await this.tenon(["enable", "probe", ...grant]);
  }

  async probe(tool: string, args: object = {}) {
    return JSON.parse(await this.tenon(["call", `probe_${tool}`, JSON.stringify(args)]));
  }
}

/** Binds `server` to a free port of loopback, and returns the port. */
export async function listen(t: TestContext, server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

export function setting(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set: run this through \`cargo xtask interop identity\``);
  return value;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
