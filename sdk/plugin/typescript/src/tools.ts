// Calls other tools of the workspace, as far as the grant lists them.

import * as host from "tenon:host/tools@0.1.0";
import { askHost } from "./boundary.ts";

/** The host refused a call, or the tool failed. */
export class CallError extends Error {
  override readonly name = "CallError";
  readonly tool: string;
  /** As in the HTTP API: `forbidden`, `invalid_arguments`, `tool_failed` and so on. */
  readonly code: string;

  constructor(tool: string, code: string, message: string) {
    super(`${tool} failed (${code}): ${message}`);
    this.tool = tool;
    this.code = code;
  }
}

/**
 * Calls `tool` by its full name, such as `time_now`, within what is left of this call's time.
 * Nothing checks that the result is a `T`.
 */
export function call<T = unknown>(tool: string, args: object = {}): T {
  const result = askHost(
    () => host.call(tool, JSON.stringify(args)),
    ({ code, message }: { code: string; message: string }) => new CallError(tool, code, message),
  );
  return JSON.parse(result);
}
