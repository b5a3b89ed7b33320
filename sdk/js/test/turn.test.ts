import assert from "node:assert/strict";
import { test } from "node:test";
import type { StreamEvent } from "../src/index.ts";
import { mended } from "../src/thread/turn.ts";
import { message } from "./events.ts";
import { collect, fc } from "./property.ts";

const delta = (text: string): StreamEvent => ({ type: "delta", text, reasoning: "" });
const reply = (text: string): StreamEvent => message(1, "assistant", { type: "text", text });

test("deltas add up to the reply, whichever are lost or replayed", () => {
  const piece = fc.record({ text: fc.string({ minLength: 1 }), reconnects: fc.boolean() });
  return fc.assert(
    fc.asyncProperty(fc.array(piece), fc.string(), async (pieces, overtaken) => {
      let soFar = "";
      const wire = pieces.flatMap(({ text, reconnects }): StreamEvent[] => {
        soFar += text;
        return reconnects ? [{ type: "reset" }, delta(soFar)] : [delta(text)];
      });
      const events = await collect(mended([...wire, reply(soFar + overtaken)]));
      assert.equal(events.pop()?.type, "message");
      const printed = events.map((event) => (event.type === "delta" ? event.text : event.type));
      assert.equal(printed.join(""), soFar + overtaken);
    }),
  );
});

test("a reply that differs from its deltas voids them", async () => {
  const events = await collect(mended([delta("Yes"), reply("No")]));
  assert.deepEqual(events, [delta("Yes"), { type: "reset" }, delta("No"), reply("No")]);
});
