// The host that `cargo xtask interop` started, as an operator and a member reach it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import OpenAI from "openai";

export const upstream = setting("UPSTREAM_URL");

export const client = new OpenAI({
  baseURL: `${setting("HOST_URL")}/v1/workspaces/default/openai`,
  apiKey: setting("MEMBER_TOKEN"),
  maxRetries: 0,
  timeout: 60_000,
});

/** Adds a model that behaves as script.py says. Its name is new, and so is its circuit breaker. */
export async function scripted(behaviour: string): Promise<string> {
  const name = `${behaviour}-${randomUUID().slice(0, 8)}`;
  await promisify(execFile)(setting("TENON_BIN"), [
    ...["model", "add", name, "--provider", "openai", "--model", behaviour],
    ...["--base-url", `${upstream}/v1`, "--secret", "UPSTREAM_KEY", "--retries", "0"],
  ]);
  return name;
}

function setting(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set: run this through \`cargo xtask interop models\``);
  return value;
}
