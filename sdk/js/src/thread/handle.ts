import { idempotent } from "../http/retry.ts";
import type { Abortable, Schemas } from "../wire.ts";
import type { WorkspaceHandle } from "../workspace.ts";
import { type FollowOptions, follow, type StoredEvent, type StreamEvent } from "./events.ts";
import { type Message, toWire } from "./message.ts";
import { mended, turn } from "./turn.ts";

export interface SendOptions extends Abortable {
  /** Absent, a random one. Give your own to repeat the request safely from another process. */
  idempotencyKey?: string | undefined;
}

export type ChatOptions = SendOptions & Omit<FollowOptions, "after">;

type Thread = Schemas["Thread"];

export class ThreadHandle {
  readonly workspace: WorkspaceHandle;
  readonly id: string;

  constructor(workspace: WorkspaceHandle, id: string) {
    this.workspace = workspace;
    this.id = id;
  }

  get(options?: Abortable): Promise<Thread> {
    return this.workspace.request("GET", "/threads/{id}", this.#at(options));
  }

  /** Settles once the message is on disk. The answer comes among the events. */
  async send(message: Message, options?: SendOptions): Promise<Schemas["Receipt"]> {
    const [body, headers] = [await toWire(message), idempotent(options?.idempotencyKey)];
    const call = { ...this.#at(options), body, headers };
    return this.workspace.request("POST", "/threads/{id}/messages", call);
  }

  /**
   * Sends a message, and yields its run up to `run_ended`. Each reply's deltas add up to exactly
   * its `message`, whatever the connection does. Leaving the loop early does not stop the run.
   */
  async *chat(message: Message, options?: ChatOptions): AsyncGenerator<StreamEvent, void> {
    const receipt = await this.send(message, options);
    yield* mended(turn(this.events({ ...options, after: receipt.after }), receipt));
  }

  /** Follows the thread until you leave the loop or abort, also across restarts of the host. */
  events(options: FollowOptions = {}): AsyncGenerator<StreamEvent, never> {
    return this.#follow(options);
  }

  /** The stored events after the id `after`, up to the id `through`, for which it waits. */
  async history(after: number, through: number, options?: Abortable): Promise<StoredEvent[]> {
    const events: StoredEvent[] = [];
    if (after >= through) return events;
    for await (const event of this.#follow({ ...options, after }, through)) {
      if (event.id !== undefined) events.push(event);
      if (event.id === through) break;
    }
    return events;
  }

  /** Newest first. A page is fetched when the loop comes to it. */
  async *messages(
    options?: Abortable & { pageSize?: number },
  ): AsyncGenerator<Schemas["ThreadMessage"], void> {
    let before: number | undefined;
    do {
      const call = { ...this.#at(options), query: { before, limit: options?.pageSize } };
      const page = await this.workspace.request("GET", "/threads/{id}/messages", call);
      yield* page.messages.toReversed();
      before = page.next ?? undefined;
    } while (before !== undefined);
  }

  /** Stops the model, the tools and the sub-agents. */
  cancel(options?: Abortable): Promise<Thread> {
    return this.workspace.request("POST", "/threads/{id}/cancel", this.#at(options));
  }

  /** Goes on from where a run failed or was cancelled. */
  retry(options?: Abortable): Promise<Thread> {
    return this.workspace.request("POST", "/threads/{id}/retry", this.#at(options));
  }

  rename(title: string, options?: Abortable): Promise<Thread> {
    const call = { ...this.#at(options), body: { title } };
    return this.workspace.request("PATCH", "/threads/{id}", call);
  }

  delete(options?: Abortable): Promise<undefined> {
    return this.workspace.request("DELETE", "/threads/{id}", this.#at(options));
  }

  /** The thread with all of its events. */
  export(options?: Abortable): Promise<Schemas["Transcript"]> {
    return this.workspace.request("GET", "/threads/{id}/export", this.#at(options));
  }

  /** An attachment, or the whole of a long result. */
  async blob(blob: string, options?: Abortable): Promise<Blob> {
    const call = { ...options, path: { id: this.id, blob } };
    return (await this.workspace.response("GET", "/threads/{id}/blobs/{blob}", call)).blob();
  }

  async links(options?: Abortable): Promise<Schemas["ThreadLink"][]> {
    return (await this.workspace.request("GET", "/threads/{id}/links", this.#at(options))).links;
  }

  /** Makes a read-only link to the thread as it is now. Its `url` is given only this once. */
  share(options?: Abortable): Promise<Schemas["ThreadLink"]> {
    return this.workspace.request("POST", "/threads/{id}/links", this.#at(options));
  }

  unshare(link: string, options?: Abortable): Promise<undefined> {
    const call = { ...options, path: { id: this.id, link } };
    return this.workspace.request("DELETE", "/threads/{id}/links/{link}", call);
  }

  #follow(options: FollowOptions, through?: number): AsyncGenerator<StreamEvent, never> {
    const connect = (after: number): Promise<Response> => {
      const headers = { "Last-Event-ID": String(after) };
      const call = { ...this.#at(options), query: { through }, headers };
      return this.workspace.response("GET", "/threads/{id}/events", call);
    };
    return follow(connect, options);
  }

  #at(options: Abortable | undefined): Abortable & { path: { id: string } } {
    return { path: { id: this.id }, signal: options?.signal };
  }
}
