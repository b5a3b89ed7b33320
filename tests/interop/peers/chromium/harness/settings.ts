import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

/** For any one condition. A loaded machine needs much of it, and only a failure all. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 90_000);

export function setting(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set: run this through \`cargo xtask interop peers\``);
  return value;
}

/** Asks until the answer is true. */
export async function until(what: string, isSo: () => Promise<boolean> | boolean): Promise<void> {
  const end = Date.now() + PATIENCE_MS;
  while (!(await isSo())) {
    assert(Date.now() < end, `gave up waiting until ${what}`);
    await setTimeout(50);
  }
}
