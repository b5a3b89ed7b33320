import { isTransient, TenonError } from "../errors.ts";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
/** A caller would rather hear of a longer wait than sit through it. */
const LONGEST_RETRY_AFTER_S = 10;

/** `isRepeatable` says that the request has no effect, or has it only once. */
export function mayRetry(error: unknown, isRepeatable: boolean): boolean {
  const wait = retryAfter(error);
  if (wait !== undefined && wait > LONGEST_RETRY_AFTER_S) return false;
  if (isRepeatable) return isTransient(error);
  // Only a 429 is sure to come before any effect. A tool can meet a 503 halfway through its work.
  return error instanceof TenonError && error.status === 429 && wait !== undefined;
}

/** Waits longer with each failure in a row, by a random share so that clients spread out. */
export function backOff(failures: number, error: unknown, signal?: AbortSignal): Promise<void> {
  const pause = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS);
  return sleep((retryAfter(error) ?? 0) * 1000 + (pause * (1 + Math.random())) / 2, signal);
}

function retryAfter(error: unknown): number | undefined {
  return error instanceof TenonError ? (error.detail.retry_after ?? undefined) : undefined;
}

async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  await new Promise<void>((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    signal?.addEventListener("abort", wake);
  });
  signal?.throwIfAborted();
}

/** The header that makes a request safe to repeat. */
export function idempotent(key: string = randomKey()): Record<string, string> {
  return { "Idempotency-Key": key };
}

/** `crypto.randomUUID` is missing from pages that are served over plain HTTP. */
function randomKey(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
