import assert from "node:assert/strict";
import { test } from "node:test";
import { EMPTY_CONVERSATION, planSteps, reduce, type StreamEvent } from "../src/index.ts";
import { at, message } from "./events.ts";
import { cut, fc } from "./property.ts";

/** Each step calls one tool, and all use the same id for the call, as some vendors do. */
function logOf(results: string[]): StreamEvent[] {
  const [call_id, name] = ["call_0", "time_now"];
  return results.flatMap((text, step): StreamEvent[] => {
    const id = step * 4;
    return [
      { type: "delta", text, reasoning: "" },
      message(id + 1, "assistant", { type: "tool_call", id: call_id, name, arguments: "{}" }),
      { id: id + 2, at, type: "note", kind: "plan", data: step },
      { id: id + 3, at, type: "tool_started", call_id, name },
      message(id + 4, "tool", { type: "tool_result", call_id, name, status: "ok", text }),
    ];
  });
}

const results = fc.array(fc.string(), { minLength: 1 });

test("each call gets its own result, and a run keeps one plan", () =>
  fc.assert(
    fc.property(results, (texts) => {
      const { entries, plan, reply } = reduce(EMPTY_CONVERSATION, logOf(texts));
      const calls = entries.flatMap((entry) => (entry.type === "message" ? entry.calls : []));
      const joined = calls.map((call) => call.result?.text);
      const notes = entries.filter((entry) => entry.type === "note");
      assert.deepEqual([joined, notes, reply], [texts, [plan], undefined]);
      assert.equal(plan?.data, texts.length - 1);
    }),
  ));

test("batches do not matter, and no earlier state is changed", () =>
  fc.assert(
    fc.property(results, fc.array(fc.nat()), (texts, places) => {
      let state = EMPTY_CONVERSATION;
      for (const batch of cut(logOf(texts), places)) {
        const [before, copy] = [state, structuredClone(state)];
        state = reduce(before, batch);
        assert.deepEqual(before, copy);
      }
      assert.deepEqual(state, reduce(EMPTY_CONVERSATION, logOf(texts)));
    }),
  ));

test("a delta leaves the entries alone, and a reset voids it", () => {
  const loaded = reduce(EMPTY_CONVERSATION, logOf(["a", "b"]));
  const arriving = reduce(loaded, [{ type: "delta", text: "Hel", reasoning: "" }]);
  assert.equal(arriving.entries, loaded.entries);
  assert.equal(arriving.reply?.text, "Hel");
  assert.equal(reduce(arriving, [{ type: "reset" }]).reply, undefined);
});

test("a reply is cut to what was heard, keeps its calls, and goes if nothing is left", () => {
  const call = { type: "tool_call", id: "call_0", name: "time_now", arguments: "{}" } as const;
  const text = (text: string) => ({ type: "text", text }) as const;
  const whole = reduce(EMPTY_CONVERSATION, [
    message(1, "assistant", { type: "reasoning", text: "Hm." }, text("Let me look."), call),
    { id: 2, at, type: "tool_started", call_id: call.id, name: call.name },
    message(3, "assistant", text("It is noon.")),
  ]);
  const copy = structuredClone(whole);
  const heard = (message: number, text: string) =>
    reduce(whole, [{ id: 4, at, type: "heard", message, text }]).entries;
  const [first, second] = whole.entries;
  const calls = first?.type === "message" && first.calls;

  assert.deepEqual(heard(1, "Let me"), [
    { ...message(1, "assistant", text("Let me"), call), calls },
    second,
  ]);
  assert.deepEqual(heard(1, ""), [{ ...message(1, "assistant", call), calls }, second]);
  assert.deepEqual(heard(3, ""), [first]);
  assert.equal(heard(99, "Not loaded"), whole.entries);
  assert.deepEqual(whole, copy);
});

test("a plan's steps are given only if all are sound", () => {
  const step = fc.record({ title: fc.string(), status: fc.string() });
  fc.assert(
    fc.property(fc.array(step), fc.jsonValue(), (steps, other) => {
      assert.equal(planSteps({ steps }), steps);
      assert.equal(planSteps({ steps: [...steps, other] }), undefined);
      assert.equal(planSteps(other), undefined);
    }),
  );
});
