import { type Following, followFeed } from "../http/follow.ts";
import type { Frame } from "../http/sse.ts";
import type { Schemas } from "../wire.ts";

/** An event of a thread's log. Its ids are 1, 2, 3… */
export type StoredEvent = Schemas["ThreadEvent"];

/** A piece of the reply that is arriving. Either field may be empty. */
export type DeltaEvent = { type: "delta"; id?: never } & Required<Schemas["Delta"]>;

/** A `reset`, stored or not, voids the deltas since the last message. Pass over unknown types. */
export type StreamEvent = StoredEvent | DeltaEvent | { type: "reset"; id?: never };

export interface FollowOptions extends Following {
  /** The last event that you have. Absent, it begins with the first. */
  after?: number | undefined;
}

export function follow(
  connect: (after: number) => Promise<Response>,
  { after = 0, ...options }: FollowOptions,
): AsyncGenerator<StreamEvent, never> {
  return followFeed({ after, connect, decode }, options);
}

function decode({ event, data }: Frame): StreamEvent {
  if (event !== "delta") return JSON.parse(data) as StreamEvent;
  const { text = "", reasoning = "" } = JSON.parse(data) as Schemas["Delta"];
  return { type: "delta", text, reasoning };
}
