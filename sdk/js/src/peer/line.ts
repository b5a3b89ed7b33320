import { ClosedError, isTransient, TenonError } from "../errors.ts";
import { backOff } from "../http/retry.ts";
import { Bell } from "./bell.ts";
import type { Link } from "./link.ts";

/** A connection that lasted this long has worked, and the next pause is the shortest again. */
const SOUND_AFTER_MS = 10_000;

/** One link after another, for as long as connecting again could help. */
export class Line {
  /** Gives the host's refusal, or nothing after `close`. */
  readonly closed: Promise<TenonError | undefined>;
  readonly #connect: (signal: AbortSignal) => Promise<Link>;
  readonly #closing = new AbortController();
  readonly #change = new Bell();
  readonly #watchers = new Set<(link: Link | undefined) => void>();
  #link: Link;
  #setback: { cause: unknown } | undefined;

  constructor(first: Link, connect: (signal: AbortSignal) => Promise<Link>) {
    this.#link = first;
    this.#connect = connect;
    this.closed = this.#keep();
  }

  /** The link that is open, or else the last that was. */
  get link(): Link {
    return this.#link;
  }

  /** Between two links it waits for the next attempt, and fails as that does. */
  async ready(signal?: AbortSignal): Promise<Link> {
    for (let hasWaited = false; ; hasWaited = true) {
      this.#closing.signal.throwIfAborted();
      if (this.#link.isOpen) return this.#link;
      if (hasWaited && this.#setback) throw this.#setback.cause;
      await this.#change.next(signal);
    }
  }

  /** `watcher` hears of each loss and each new link, until the returned function is called. */
  watch(watcher: (link: Link | undefined) => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  close(): void {
    this.#end(new ClosedError("this peer has been closed"));
  }

  /** The cause is one that nothing retries, so streams end with it. */
  #end(cause: TenonError | ClosedError): void {
    this.#closing.abort(cause);
    this.#link.channel.close(cause);
    this.#change.ring();
  }

  async #keep(): Promise<TenonError | undefined> {
    const { signal } = this.#closing;
    for (let failures = 0; ; ) {
      const openedAt = Date.now();
      let cause = await this.#link.ended;
      if (Date.now() - openedAt > SOUND_AFTER_MS) failures = 0;
      // A connection ends when its token does, and the client may have a way to another.
      if (cause instanceof TenonError && cause.code === "unauthorized") cause = undefined;
      if (!isFinal(cause)) this.#announce(undefined);
      do {
        if (isFinal(cause)) {
          this.#end(cause);
          return cause instanceof TenonError ? cause : undefined;
        }
        try {
          await backOff(failures++, cause, signal);
          this.#link = await this.#connect(signal);
          this.#setback = undefined;
        } catch (error) {
          cause = error;
          this.#setback = { cause };
        }
        this.#change.ring();
      } while (this.#setback);
      if (signal.aborted) this.#link.channel.close(signal.reason);
      else this.#announce(this.#link);
    }
  }

  /** Each in a turn of its own, so that one which throws harms nothing here. */
  #announce(link: Link | undefined): void {
    for (const watcher of this.#watchers) queueMicrotask(() => watcher(link));
  }
}

function isFinal(cause: unknown): cause is TenonError | ClosedError {
  if (cause instanceof ClosedError) return true;
  return cause instanceof TenonError && !isTransient(cause) && cause.code !== "conflict";
}
