import * as host from "tenon:host/progress@0.1.0";
import { askHost } from "./boundary.ts";

/**
 * Tells the caller how far a long call has come. `done` must grow from one report to the next.
 * Reports that the caller is too slow to take, or did not ask for, are dropped.
 */
export function report(done: number, total?: number, message?: string): void {
  askHost(() => host.report(done, total, message));
}
