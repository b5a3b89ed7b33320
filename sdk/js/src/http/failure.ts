import { TenonError } from "../errors.ts";
import type { Schemas } from "../wire.ts";

/** For an answer that is not in the host's format, such as a proxy's. */
const CODE_BY_STATUS: Partial<Record<number, Schemas["Code"]>> = {
  401: "unauthorized",
  403: "forbidden",
  404: "not_found",
  413: "too_large",
  429: "too_many_calls",
  502: "unavailable",
  503: "unavailable",
  504: "unavailable",
};

const CHECK_URL = "check the host's URL, and any proxy in front of it";

/** The error that a failed answer stands for, whatever its body holds. */
export function readFailure(status: number, body: string, retryAfter?: string | null): TenonError {
  const failure = parse(body) ?? {
    error: {
      code: CODE_BY_STATUS[status] ?? "internal",
      message: `the server answered with the status ${status}`,
      hint: CHECK_URL,
    },
  };
  if (retryAfter && /^\d+$/.test(retryAfter)) failure.error.retry_after ??= Number(retryAfter);
  return new TenonError(status, failure);
}

/** The error for a success that is a web page, where the API's answer was due. */
export function strayPage({ status }: Response): TenonError {
  const message = "the server answered with a web page";
  return new TenonError(status, { error: { code: "internal", message, hint: CHECK_URL } });
}

function parse(body: string): Schemas["Failure"] | undefined {
  try {
    const failure = JSON.parse(body) as { error?: { code?: unknown; message?: unknown } } | null;
    const { code, message } = failure?.error ?? {};
    const isOurs = typeof code === "string" && typeof message === "string";
    return isOurs ? (failure as Schemas["Failure"]) : undefined;
  } catch {
    return undefined;
  }
}
