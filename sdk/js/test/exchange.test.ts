import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Exchange, WINDOW } from "../src/peer/exchange.ts";
import { bare, encode, type Frame } from "../src/peer/frame.ts";
import { fc } from "./property.ts";

function call(): { exchange: Exchange; sent: Frame[] } {
  const sent: Frame[] = [];
  const exchange = new Exchange(
    1,
    (frame) => sent.push(frame),
    () => undefined,
  );
  return { exchange, sent };
}

test("a body leaves whole, in frames that fit, and never ahead of its credit", () => {
  const [size, grant] = [fc.nat(2_500_000), fc.integer({ min: 10_000, max: 200_000 })];
  const sizes = fc.oneof(size, fc.constantFrom(0, 65_536, 1 << 20));
  const property = fc.asyncProperty(sizes, grant, fc.boolean(), async (size, bytes, isBlob) => {
    const [{ exchange, sent }, body] = [call(), randomBytes(size)];
    const pieces = () => sent.filter((frame) => "last" in frame);
    const written = exchange.write(
      "call",
      bare("x".repeat(4096)),
      isBlob ? new Blob([body]) : body,
    );
    for (let credit = 65_536; !pieces().at(-1)?.last; credit += bytes) {
      await setImmediate();
      assert.ok(pieces().reduce((sum, piece) => sum + piece.body.length, 0) <= credit);
      exchange.take({ kind: "credit", id: 1, bytes });
    }
    await written;
    for (const frame of sent) encode(frame);
    assert.ok(body.equals(Buffer.concat(pieces().map((piece) => piece.body))));
    assert.equal(pieces().filter(({ last }) => last).length, 1);
  });
  return fc.assert(property, { numRuns: 30 });
});

test("credit is given only for what has been read, and may not be overdrawn", async () => {
  const { exchange, sent } = call();
  const data = (size: number) =>
    exchange.take({ kind: "data", id: 1, last: false, body: new Uint8Array(size) });
  data(WINDOW / 2);
  data(WINDOW / 2);
  assert.equal(sent.length, 0);
  await exchange.read();
  assert.deepEqual(sent, [{ kind: "credit", id: 1, bytes: WINDOW / 2 }]);
  assert.throws(() => data(WINDOW / 2 + 1), /past its credit/);
});

test("a reply that comes early ends the upload, and needs no cancel", async () => {
  const { exchange, sent } = call();
  const written = exchange.write("call", bare("PUT files/a"), new Uint8Array(1 << 20));
  exchange.take({ kind: "reply", id: 1, last: true, head: bare("413"), body: new Uint8Array() });
  await written;
  exchange.cancel(new Error("too late"));
  assert.equal((await exchange.head()).line, "413");
  assert.ok(sent.every((frame) => "last" in frame && !frame.last));
});
