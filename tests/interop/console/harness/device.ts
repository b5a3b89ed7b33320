// `tenon device simulate`, as a device that stays connected.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Host } from "./host.ts";
import { setting } from "./settings.ts";
import { until } from "./until.ts";

export interface Device {
  /** Waits until it has printed this, and returns the match. */
  prints(pattern: RegExp): Promise<string>;
  stop(): Promise<void>;
}

export const CODE = /\b[A-Z]{4}-[A-Z]{4}\b/;

/** `ending` is a test, or `{ after }` for a device that lasts as long as its file. */
export async function simulate(
  ending: { after(stop: () => Promise<void>): void },
  host: Host,
  ...flags: string[]
): Promise<Device> {
  const cwd = await mkdtemp(join(tmpdir(), "tenon-device-"));
  const child = spawn(setting("TENON_BIN"), ["device", "simulate", ...flags], {
    cwd,
    env: { TENON_URL: host.url, TENON_DATA: cwd },
  });
  const closed = once(child, "close");
  process.once("exit", () => child.kill("SIGKILL"));
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (it) => (printed += it));
  const stop = async () => {
    child.kill("SIGKILL");
    await closed;
    await rm(cwd, { recursive: true, force: true });
  };
  ending.after(stop);
  const prints = async (pattern: RegExp) => {
    await until(
      `the device prints ${pattern}`,
      () => pattern.test(printed) || child.exitCode !== null,
    );
    return printed.match(pattern)?.[0] ?? assert.fail(printed);
  };
  return { prints, stop };
}

/** One that is online, and belongs to the host's administrator. */
export async function addDevice(ending: Parameters<typeof simulate>[0], host: Host, name: string) {
  const terms = { owner: "administrator", agent: "helper", uses: 2 };
  const { token } = await host.api("POST", "registrations", terms);
  const device = await simulate(ending, host, "--name", name, "--registration", token);
  await device.prints(/Connected/);
  await until("it has declared its tools", async () => {
    const { connection } = await host.api("GET", `devices/${name}`);
    return connection?.tools.length > 0;
  });
}
