import type { StreamEvent } from "../thread/events.ts";
import type { Conversation, Entry, EventOf, MessageEntry, ToolCall } from "./conversation.ts";

/** Folds events into a conversation. What they do not touch keeps its identity. */
export function reduce(before: Conversation, events: Iterable<StreamEvent>): Conversation {
  const draft = new Draft(before);
  for (const event of events) draft.apply(event);
  return draft.now;
}

class Draft {
  readonly now: Conversation;
  #copiedEntries: Entry[] | undefined;

  constructor(before: Conversation) {
    this.now = { ...before };
  }

  apply(event: StreamEvent): void {
    const { now } = this;
    switch (event.type) {
      case "delta": {
        const { text, reasoning } = now.reply ?? { text: "", reasoning: "" };
        now.reply = { text: text + event.text, reasoning: reasoning + event.reasoning };
        this.#resume();
        break;
      }
      case "reset":
        now.reply = undefined;
        break;
      case "message":
        if (event.message.role === "tool") this.#addResult(event);
        else this.#addMessage(event);
        break;
      case "queued":
        now.queued = [...now.queued, event];
        break;
      case "run_started":
        [now.run, now.plan] = [event.run, undefined];
        break;
      case "run_waiting":
        now.run = event.run;
        break;
      case "run_ended":
        [now.run, now.reply] = [event.run, undefined];
        if (event.run.status !== "completed") this.#entries.push(event);
        break;
      case "tool_started":
        this.#changeCall(event.call_id, { status: "running" });
        this.#resume();
        break;
      case "approval_requested": {
        const { call_id, approval } = event;
        this.#changeCall(call_id, { status: "waiting", approval, decision: undefined });
        break;
      }
      case "approval_decided":
        this.#changeCall(event.call_id, { status: "pending", decision: event });
        break;
      case "question":
        this.#changeCall(event.call_id, { status: "waiting", question: event });
        break;
      case "sub_agent":
        this.#changeCall(event.call_id, { status: "running", subAgent: event });
        break;
      case "note":
        this.#addNote(event);
        break;
      case "summary":
        this.#entries.push(event);
        break;
      case "heard":
        this.#cut(event);
        break;
      case "title":
        now.title = event.title;
        break;
    }
  }

  /** For writing. They are copied once, however many events follow. */
  get #entries(): Entry[] {
    this.#copiedEntries ??= [...this.now.entries];
    this.now.entries = this.#copiedEntries;
    return this.#copiedEntries;
  }

  #addMessage(event: EventOf<"message">): void {
    const { now } = this;
    const { role, parts, queued_as } = event.message;
    const calls = parts
      .filter((part) => part.type === "tool_call")
      .map(({ id, name, arguments: json }): ToolCall => {
        return { id, name, arguments: json, status: "pending", files: [] };
      });
    this.#entries.push({ ...event, calls });
    if (queued_as) now.queued = now.queued.filter(({ id }) => id !== queued_as);
    if (role === "assistant") {
      now.reply = undefined;
      this.#resume();
    }
  }

  #addResult({ message: { parts } }: EventOf<"message">): void {
    const result = parts.find((part) => part.type === "tool_result");
    if (!result) return;
    const files = parts.filter((part) => part.type === "file");
    this.#changeCall(result.call_id, { status: result.status, result, files });
    if (!this.now.question && this.now.approvals.length === 0) this.#resume();
  }

  #cut({ message: id, text }: EventOf<"heard">): void {
    const { entries } = this.now;
    const index = entries.findLastIndex((it) => it.type === "message" && it.message.id === id);
    const entry = entries[index];
    // The reply is in history that has not been loaded.
    if (entry?.type !== "message") return;
    const calls = entry.message.parts.filter((part) => part.type === "tool_call");
    const parts = text ? [{ type: "text" as const, text }, ...calls] : calls;
    if (parts.length === 0) this.#entries.splice(index, 1);
    else this.#entries[index] = { ...entry, message: { ...entry.message, parts } };
  }

  #addNote(note: EventOf<"note">): void {
    const { now } = this;
    const isPlan = note.kind === "plan";
    const replaced = isPlan && now.plan ? now.entries.lastIndexOf(now.plan) : -1;
    if (replaced >= 0) this.#entries[replaced] = note;
    else this.#entries.push(note);
    if (isPlan) now.plan = note;
  }

  /** Only the last reply has open calls. Vendors reuse ids, so earlier ones are not looked at. */
  #changeCall(id: string, change: Partial<ToolCall>): void {
    const { now } = this;
    const index = now.entries.findLastIndex(hasCalls);
    const entry = now.entries[index];
    // The call is in history that has not been loaded.
    if (!entry || !hasCalls(entry)) return;
    const calls = entry.calls.map((call) => (call.id === id ? { ...call, ...change } : call));
    this.#entries[index] = { ...entry, calls };
    const waiting = calls.filter((call) => call.status === "waiting");
    now.approvals = waiting.flatMap((call) => call.approval ?? []);
    now.question = waiting.find((call) => call.question)?.question;
  }

  /** No event says that a waiting run goes on, other than its work. */
  #resume(): void {
    const { run } = this.now;
    if (run?.status === "waiting") this.now.run = { ...run, status: "running" };
  }
}

function hasCalls(entry: Entry): entry is MessageEntry {
  return entry.type === "message" && entry.calls.length > 0;
}
