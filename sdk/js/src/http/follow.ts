import { ConnectionError, isTransient } from "../errors.ts";
import type { Abortable } from "../wire.ts";
import { readFailure } from "./failure.ts";
import { backOff } from "./retry.ts";
import { type Frame, frames } from "./sse.ts";

export type Connection = "connecting" | "open" | "reconnecting";

export interface Following extends Abortable {
  onConnection?: ((connection: Connection) => void) | undefined;
}

/** A stream whose events with an `id` are stored, so that it can go on after one. */
interface Feed<Event, Place> {
  after: Place;
  connect: (after: Place | number) => Promise<Response>;
  decode: (frame: Frame) => Event;
}

/** A connection that lasted this long has worked, even if it had nothing to tell. */
const SOUND_AFTER_MS = 10_000;

/** Yields each stored event once and in order, however often the connection has to be remade. */
export async function* followFeed<Event extends { id?: number | undefined }, Place>(
  feed: Feed<Event, Place>,
  { signal, onConnection }: Following,
): AsyncGenerator<Event, never> {
  let after: Place | number = feed.after;
  onConnection?.("connecting");
  for (let failures = 0; ; failures++) {
    let openedAt = Number.POSITIVE_INFINITY;
    try {
      const response = await feed.connect(after);
      openedAt = Date.now();
      onConnection?.("open");
      for await (const frame of frames(response)) {
        signal?.throwIfAborted();
        if (frame.event === "error") throw readFailure(200, frame.data);
        if (frame.place !== undefined) {
          after = Number(frame.place);
          continue;
        }
        const event = feed.decode(frame);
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
