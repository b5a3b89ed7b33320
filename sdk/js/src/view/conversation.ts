/** A thread as a reader sees it: its events, folded together. */

import type { StoredEvent } from "../thread/events.ts";
import type { Schemas } from "../wire.ts";

export type EventOf<Type extends StoredEvent["type"]> = Extract<StoredEvent, { type: Type }>;
export type PartOf<Type extends Schemas["Piece"]["type"]> = Extract<
  Schemas["Piece"],
  { type: Type }
>;

/** A call with all that became of it. */
export interface ToolCall extends Omit<PartOf<"tool_call">, "type"> {
  /** `waiting` is for a person: their approval, or their answer. */
  status: "pending" | "running" | "waiting" | Schemas["CallStatus"];
  result?: PartOf<"tool_result">;
  /** Those that came with the result. */
  files: readonly PartOf<"file">[];
  approval?: Schemas["Approval"];
  decision?: EventOf<"approval_decided">;
  question?: EventOf<"question">;
  subAgent?: EventOf<"sub_agent">;
}

/** What a person or the model said. Tools' messages are in the `calls` that they answer. */
export type MessageEntry = EventOf<"message"> & { calls: readonly ToolCall[] };

/** One row of a conversation. A run's plan is one `note`, which each later one replaces. */
export type Entry = MessageEntry | EventOf<"note" | "summary" | "run_ended">;

export interface Conversation {
  /** Oldest first. A delta changes neither this array nor any of its entries. */
  entries: readonly Entry[];
  /** The reply that is arriving. */
  reply?: Required<Schemas["Delta"]> | undefined;
  /** The one that is under way, or else the last. */
  run?: Schemas["Run"] | undefined;
  /** That run's plan. Read its steps with `planSteps`. */
  plan?: EventOf<"note"> | undefined;
  /** What the run has asked. Its person's next message answers it. */
  question?: EventOf<"question"> | undefined;
  /** Those that the run waits for. */
  approvals: readonly Schemas["Approval"][];
  /** Messages that wait for the run. */
  queued: readonly EventOf<"queued">[];
  title?: string | undefined;
}

export const EMPTY_CONVERSATION: Conversation = { entries: [], approvals: [], queued: [] };
