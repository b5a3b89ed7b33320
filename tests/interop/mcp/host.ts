// The host that `cargo xtask interop` started, as an operator and a member reach it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { promisify } from "node:util";

export const endpoint = new URL("/v1/workspaces/default/mcp", setting("HOST_URL"));
export const headers = { authorization: `Bearer ${setting("MEMBER_TOKEN")}` };

/** What an editor is told to start. It finds the host through the data folder. */
export const bridge = {
  command: setting("TENON_BIN"),
  args: ["mcp"],
  env: { TENON_DATA: setting("TENON_DATA") },
};

/** Runs the command line, which must succeed. */
export async function tenon(...args: string[]): Promise<void> {
  await promisify(execFile)(bridge.command, args);
}

/** Enables one more copy of the word count, and returns the name of its tool. */
export async function addTool(): Promise<string> {
  const copy = `words-${randomUUID().slice(0, 8)}`;
  await tenon("enable", "words", "--as", copy);
  return `${copy}_count`;
}

/** Binds `server` to a free port of loopback. */
export async function listen(server: Server): Promise<URL> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
}

function setting(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set: run this through \`cargo xtask interop mcp\``);
  return value;
}
