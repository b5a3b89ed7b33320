import { ConnectionError, isTransient } from "../errors.ts";
import { readFailure } from "../http/failure.ts";
import { backOff } from "../http/retry.ts";
import { type Frame, frames } from "../http/sse.ts";
import type { Abortable, Schemas } from "../wire.ts";

/** An event of a thread's log. Its ids are 1, 2, 3… */
export type StoredEvent = Schemas["ThreadEvent"];

/** A piece of the reply that is arriving. Either field may be empty. */
export type DeltaEvent = { type: "delta"; id?: never } & Required<Schemas["Delta"]>;

/** A `reset`, stored or not, voids the deltas since the last message. Pass over unknown types. */
export type StreamEvent = StoredEvent | DeltaEvent | { type: "reset"; id?: never };

export type Connection = "connecting" | "open" | "reconnecting";

export interface FollowOptions extends Abortable {
  /** The last event that you have. Absent, it begins with the first. */
  after?: number | undefined;
  onConnection?: ((connection: Connection) => void) | undefined;
}

/** A connection that lasted this long has worked, even if it had nothing to tell. */
const SOUND_AFTER_MS = 10_000;

/** Yields each stored event once and in order, however often the connection has to be remade. */
export async function* follow(
  connect: (after: number) => Promise<Response>,
  { after = 0, signal, onConnection }: FollowOptions,
): AsyncGenerator<StreamEvent, never> {
  onConnection?.("connecting");
  for (let failures = 0; ; failures++) {
    let openedAt = Number.POSITIVE_INFINITY;
    try {
      const response = await connect(after);
      openedAt = Date.now();
      onConnection?.("open");
      for await (const frame of frames(response)) {
        signal?.throwIfAborted();
        const event = decode(frame);
        if (event.id !== undefined) [after, failures] = [event.id, 0];
        yield event;
      }
      throw new ConnectionError("the host ended the stream of events");
    } catch (error) {
      signal?.throwIfAborted();
      if (!isTransient(error)) throw error;
      if (Date.now() - openedAt > SOUND_AFTER_MS) failures = 0;
      onConnection?.("reconnecting");
      await backOff(failures, error, signal);
    }
  }
}

function decode({ event, data }: Frame): StreamEvent {
  if (event === "error") throw readFailure(200, data);
  if (event !== "delta") return JSON.parse(data) as StreamEvent;
  const { text = "", reasoning = "" } = JSON.parse(data) as Schemas["Delta"];
  return { type: "delta", text, reasoning };
}
