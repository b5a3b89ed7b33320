import { isTransient } from "../errors.ts";
import type { Connection } from "../http/follow.ts";
import { backOff } from "../http/retry.ts";
import type { StoredEvent, StreamEvent } from "../thread/events.ts";
import type { ThreadHandle } from "../thread/handle.ts";
import type { Schemas } from "../wire.ts";
import { type Conversation, EMPTY_CONVERSATION } from "./conversation.ts";
import { reduce } from "./reduce.ts";

/** History is read as events, since messages alone have no plans, approvals or failed runs. */
const EVENTS_PER_PAGE = 400;
/** Events that arrive within one frame of the screen make one change. */
const FRAME_MS = 16;

export interface ThreadState extends Conversation {
  /** As it was when it was opened, and absent until then. `title` and `run` are kept current. */
  thread?: Schemas["Thread"] | undefined;
  connection: Connection | "closed";
  /** Why it is closed: the thread was deleted, say. */
  error?: Error | undefined;
  hasOlder: boolean;
  isLoadingOlder: boolean;
}

/** Keeps a thread's state current, for any framework that can subscribe to a value. */
export class ThreadStore {
  readonly #thread: ThreadHandle;
  readonly #listeners = new Set<() => void>();
  #state: ThreadState = {
    ...EMPTY_CONVERSATION,
    connection: "connecting",
    hasOlder: false,
    isLoadingOlder: false,
  };
  /** The stored events that the state is made of, with no gaps. */
  #log: StoredEvent[] = [];
  #arrived: StreamEvent[] = [];
  #following: AbortSignal | undefined;

  constructor(thread: ThreadHandle) {
    this.#thread = thread;
  }

  readonly getState = (): ThreadState => this.#state;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  /** Follows the thread until `signal` aborts. A later call goes on from there. */
  async follow(signal: AbortSignal): Promise<void> {
    this.#following = signal;
    const onConnection = (connection: Connection): void =>
      this.#set(connection === "open" ? { connection, error: undefined } : { connection });
    try {
      if (!this.#state.thread) await this.#open(signal);
      this.#flush();
      const after = this.#log.at(-1)?.id;
      for await (const event of this.#thread.events({ after, signal, onConnection })) {
        if (this.#arrived.push(event) === 1) setTimeout(() => this.#flush(), FRAME_MS);
      }
    } catch (error) {
      if (!signal.aborted) this.#set({ connection: "closed", error: error as Error });
    }
  }

  /** Puts a page of history before the entries. */
  async loadOlder(): Promise<void> {
    const signal = this.#following;
    if (!this.#state.hasOlder || this.#state.isLoadingOlder) return;
    this.#set({ isLoadingOlder: true });
    try {
      const older = await this.#pageThrough((this.#log[0]?.id ?? 1) - 1, signal);
      this.#log = older.concat(this.#log);
      // The page may hold the calls of results that came later, so all is folded again.
      const { reply, run, title } = this.#state;
      const whole = reduce(EMPTY_CONVERSATION, this.#log);
      this.#set({ ...whole, reply, run, title, hasOlder: hasOlder(this.#log) });
    } catch (error) {
      if (!signal?.aborted) throw error;
    } finally {
      this.#set({ isLoadingOlder: false });
    }
  }

  async #open(signal: AbortSignal): Promise<void> {
    const thread = await this.#describe(signal);
    let log: StoredEvent[] = [];
    let conversation: Conversation;
    do {
      const through = log[0] ? log[0].id - 1 : thread.last_event;
      log = (await this.#pageThrough(through, signal)).concat(log);
      conversation = reduce(EMPTY_CONVERSATION, log);
    } while (hasOlder(log) && !showsThePresent(conversation, thread));
    signal.throwIfAborted();
    this.#log = log;
    const { title, run } = thread;
    this.#set({ ...conversation, thread, title, run: run ?? undefined, hasOlder: hasOlder(log) });
  }

  async #describe(signal: AbortSignal): Promise<Schemas["Thread"]> {
    for (let failures = 0; ; failures++) {
      try {
        return await this.#thread.get({ signal });
      } catch (error) {
        if (!isTransient(error)) throw error;
        this.#set({ connection: "reconnecting" });
        await backOff(failures, error, signal);
      }
    }
  }

  #pageThrough(last: number, signal: AbortSignal | undefined): Promise<StoredEvent[]> {
    return this.#thread.history(Math.max(last - EVENTS_PER_PAGE, 0), last, { signal });
  }

  #flush(): void {
    const events = this.#arrived.splice(0);
    if (events.length === 0) return;
    for (const event of events) if (event.id !== undefined) this.#log.push(event);
    this.#set(reduce(this.#state, events));
  }

  #set(change: Partial<ThreadState>): void {
    this.#state = { ...this.#state, ...change };
    for (const listener of this.#listeners) listener();
  }
}

function hasOlder([oldest]: readonly StoredEvent[]): boolean {
  return oldest !== undefined && oldest.id > 1;
}

/** Whether enough history is loaded to know all that waits: messages, approvals and questions. */
function showsThePresent({ entries, queued }: Conversation, thread: Schemas["Thread"]): boolean {
  const { run } = thread;
  const isActive = run?.status === "running" || run?.status === "waiting";
  const [oldest] = entries;
  return !!oldest && queued.length >= thread.queued && (!isActive || oldest.id < run.id);
}
