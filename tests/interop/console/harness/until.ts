import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { PATIENCE_MS } from "./settings.ts";

/** Asks until the answer is true, for what happens outside the page. */
export async function until(what: string, isSo: () => Promise<boolean> | boolean): Promise<void> {
  const end = Date.now() + PATIENCE_MS;
  while (!(await isSo())) {
    assert(Date.now() < end, `gave up waiting until ${what}`);
    await setTimeout(25);
  }
}
