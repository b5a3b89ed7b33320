import { type Following, followFeed } from "./http/follow.ts";
import type { CallOptions } from "./tools.ts";
import type { Abortable, Schemas } from "./wire.ts";
import type { WorkspaceHandle } from "./workspace.ts";

export interface ServiceFollowOptions extends Following {
  /** The last event that you have, or 0 for all that are kept. Absent, only new ones. */
  after?: number | undefined;
  /** A glob pattern. */
  topic?: string | undefined;
}

/** An event or a timer that a service has failed at too often. */
export type DeadLetter = Schemas["DeadLetter"];

/** A plugin with methods and events, by the name that a workspace enables it as. */
export class ServiceHandle {
  readonly name: string;
  readonly #workspace: WorkspaceHandle;

  constructor(workspace: WorkspaceHandle, name: string) {
    this.#workspace = workspace;
    this.name = name;
  }

  /** As a tool's call. Nothing checks that the result is a `Result`. */
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller names it
  call<Result = unknown>(
    method: string,
    args: Record<string, unknown> = {},
    { logs, signal }: CallOptions = {},
  ): Promise<Schemas["CallResult"] & { result: Result }> {
    const call = { path: { service: this.name, method }, query: { logs }, body: args, signal };
    const answer = this.#workspace.request("POST", "/services/{service}/methods/{method}", call);
    return answer as Promise<Schemas["CallResult"] & { result: Result }>;
  }

  /** Follows for ever what it publishes for you, and goes on where it was if the connection breaks. */
  events(options: ServiceFollowOptions = {}): AsyncGenerator<Schemas["ServiceEvent"], never> {
    const { after, topic, signal } = options;
    const path = { service: this.name };
    return followFeed(
      {
        after,
        connect: (after) =>
          this.#workspace.response("GET", "/services/{service}/events", {
            path,
            query: { after, topic },
            signal,
          }),
        decode: ({ data }) => JSON.parse(data) as Schemas["ServiceEvent"],
      },
      options,
    );
  }

  /** For admins. Oldest first, and a page is fetched when the loop comes to it. */
  async *deadLetters({ signal }: Abortable = {}): AsyncGenerator<DeadLetter, void> {
    let after: string | undefined;
    do {
      const page: Schemas["DeadLetters"] = await this.#workspace.request(
        "GET",
        "/services/{service}/dead-letters",
        { path: { service: this.name }, query: { after }, signal },
      );
      yield* page.letters;
      after = page.next ?? undefined;
    } while (after !== undefined);
  }

  /** Has a dead letter delivered afresh. */
  retry(id: string, options?: Abortable): Promise<undefined> {
    const call = { ...options, path: { service: this.name, id } };
    return this.#workspace.request("POST", "/services/{service}/dead-letters/{id}/retry", call);
  }

  /** Deletes a dead letter. */
  discard(id: string, options?: Abortable): Promise<undefined> {
    const call = { ...options, path: { service: this.name, id } };
    return this.#workspace.request("DELETE", "/services/{service}/dead-letters/{id}", call);
  }
}
