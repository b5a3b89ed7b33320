/** One message's run, in a form that can be printed as it comes. */

import type { Schemas } from "../wire.ts";
import type { StreamEvent } from "./events.ts";

type Reply = Required<Schemas["Delta"]>;
type Events = AsyncIterable<StreamEvent> | Iterable<StreamEvent>;

const NOTHING: Reply = { text: "", reasoning: "" };

/** Of the events that follow a send, those from its message to the end of that message's run. */
export async function* turn(
  events: Events,
  { id }: Schemas["Receipt"],
): AsyncGenerator<StreamEvent, void> {
  let isHeard = false;
  for await (const event of events) {
    isHeard ||= event.type === "message" && [event.id, event.message.queued_as].includes(id);
    if (isHeard || event.id === id) yield event;
    if (isHeard && event.type === "run_ended") return;
  }
}

/**
 * Makes a reply's deltas add up to it. On the wire they need not: a new connection gets a `reset`
 * and then all so far, and a `message` may overtake its last deltas.
 */
export async function* mended(events: Events): AsyncGenerator<StreamEvent, void> {
  let given = NOTHING;
  let isReplaying = false;

  function* catchUpWith(whole: Reply): Generator<StreamEvent> {
    if (!whole.text.startsWith(given.text)) {
      given = NOTHING;
      yield { type: "reset" };
    }
    // A vendor may store other reasoning than it streamed, which is no cause to void the text.
    const goesOn = whole.reasoning.startsWith(given.reasoning);
    const reasoning = goesOn ? whole.reasoning.slice(given.reasoning.length) : "";
    const text = whole.text.slice(given.text.length);
    given = whole;
    if (text || reasoning) yield { type: "delta", text, reasoning };
  }

  for await (const event of events) {
    if (event.type === "reset" && event.id === undefined) {
      isReplaying = true;
    } else if (event.type === "delta" && isReplaying) {
      isReplaying = false;
      yield* catchUpWith(event);
    } else if (event.type === "delta") {
      given = { text: given.text + event.text, reasoning: given.reasoning + event.reasoning };
      yield event;
    } else {
      const isReply = event.type === "message" && event.message.role === "assistant";
      if (isReply) yield* catchUpWith(replyOf(event.message));
      if (isReply || event.type === "reset") [given, isReplaying] = [NOTHING, false];
      yield event;
    }
  }
}

function replyOf({ parts }: Schemas["ThreadMessage"]): Reply {
  const reply = { ...NOTHING };
  for (const part of parts) {
    if (part.type === "reasoning") reply.reasoning += part.text;
    if (part.type === "text" || part.type === "refusal") reply.text += part.text;
  }
  return reply;
}
