import type { Schemas } from "./wire.ts";

/** The host refused a request, or failed at it. Go by `code` and `reason`, not by the wording. */
export class TenonError extends Error {
  override readonly name = "TenonError";
  readonly code: Schemas["Code"];
  /** The HTTP status. It is 200 for an error that ended a stream or a connection. */
  readonly status: number;
  /** The next step, if there is one. */
  readonly hint: string | undefined;
  /** Why a tool failed. */
  readonly reason: Schemas["Reason"] | undefined;
  /** The error as the host sent it, with the fields that only some codes have. */
  readonly detail: Schemas["Error"];
  /** What the plugin printed, if the call asked for that. */
  readonly logs: Schemas["LogLine"][] | undefined;

  constructor(status: number, { error, logs }: Schemas["Failure"]) {
    super(error.message);
    this.code = error.code;
    this.status = status;
    this.hint = error.hint ?? undefined;
    this.reason = error.reason ?? undefined;
    this.detail = error;
    this.logs = logs ?? undefined;
  }
}

/** No answer came, or it broke off. The request may have had its effect. */
export class ConnectionError extends Error {
  override readonly name = "ConnectionError";
}

/** The request was a peer's that has been closed. */
export class ClosedError extends Error {
  override readonly name = "ClosedError";
}

/** Whether the same request could succeed later, with nothing changed. */
export function isTransient(error: unknown): boolean {
  return error instanceof TenonError
    ? error.code === "unavailable" || error.code === "too_many_calls"
    : error instanceof ConnectionError;
}
