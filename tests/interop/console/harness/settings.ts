import assert from "node:assert/strict";

/** For any one condition. A loaded machine needs much of it, and only a failure all. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

export function setting(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set: run this through \`cargo xtask interop console\``);
  return value;
}
