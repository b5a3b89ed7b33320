import assert from "node:assert/strict";
import { test } from "node:test";
import { type Frame, frames } from "../src/http/sse.ts";
import { anyText, collect, cut, fc } from "./property.ts";

const frame = fc.record({
  event: fc.stringMatching(/^[a-z_]{1,12}$/),
  data: fc.array(anyText, { minLength: 1 }).map((lines) => lines.join("\n").replaceAll("\r", "")),
});
const lineEnd = fc.constantFrom("\n", "\r\n", "\r");
const places = fc.array(fc.nat());

function write({ event, data }: Frame, end: string): string {
  const lines = data.split("\n").map((line) => `data: ${line}`);
  return [": a comment", "", "id: 7", `event:${event}`, ...lines, "", ""].join(end);
}

function read(chunks: Uint8Array[]): Promise<Frame[]> {
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      for (const chunk of chunks) controller.enqueue(chunk);
      controller.close();
    },
  });
  return collect(frames(new Response(body, { headers: { "Content-Type": "text/event-stream" } })));
}

test("frames come back as written, wherever the bytes are cut", () =>
  fc.assert(
    fc.asyncProperty(fc.array(frame), lineEnd, places, async (written, end, at) => {
      const bytes = new TextEncoder().encode(written.map((one) => write(one, end)).join(""));
      assert.equal(JSON.stringify(await read(cut(bytes, at))), JSON.stringify(written));
    }),
  ));

test("a frame that breaks off is not given", () =>
  fc.assert(
    fc.asyncProperty(frame, fc.nat(), async (written, length) => {
      const bytes = new TextEncoder().encode(write(written, "\n"));
      assert.deepEqual(await read([bytes.slice(0, length % bytes.length)]), []);
    }),
  ));

test("a page in place of a stream is an error", () =>
  assert.rejects(collect(frames(new Response("<html>"))), /stream of events/));
