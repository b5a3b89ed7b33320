import assert from "node:assert/strict";
import { test } from "node:test";
import { ConnectionError } from "../src/errors.ts";
import { bare, decode, EMPTY, encode, type Frame, utf8 } from "../src/peer/frame.ts";
import { fromPcm, toPcm } from "../src/voice/pcm.ts";
import { anyText, fc } from "./property.ts";
import { unhex, vectors } from "./vectors.ts";

function frameOf({ frame }: (typeof vectors.frames)[number]): Frame | undefined {
  const { kind, body, sound } = frame;
  if (kind === "other") return undefined;
  if (sound !== undefined) return { ...frame, sound: unhex(sound) } as Frame;
  return (body === undefined ? frame : { ...frame, body: utf8(body) }) as Frame;
}

test("the vectors' frames are read and written", () => {
  for (const example of vectors.frames) {
    const frame = decode(unhex(example.hex));
    assert.ok(frame);
    assert.deepEqual(frame, frameOf(example));
    assert.deepEqual(encode(frame), unhex(example.hex));
  }
});

test("what the vectors tolerate is read, and what they call malformed is refused", () => {
  for (const it of vectors.tolerated) assert.deepEqual(decode(unhex(it.hex)), frameOf(it), it.why);
  for (const { hex, why } of vectors.malformed) {
    assert.throws(() => decode(unhex(hex)), /malformed frame/, why);
  }
});

const oneLine = anyText.map((text) => text.replaceAll("\n", "").trim());
const field = fc.tuple(fc.stringMatching(/^[a-z-]{1,12}$/), oneLine);
const plain = { noNullPrototype: true };
const head = fc.record({ line: oneLine.filter(Boolean), fields: fc.array(field) }, plain);
const [id, last, body] = [fc.integer({ min: 0, max: 2 ** 32 - 1 }), fc.boolean(), fc.uint8Array()];
const anyFrame: fc.Arbitrary<Frame> = fc.oneof(
  fc.record({ kind: fc.constantFrom("call", "reply"), id, last, head, body }, plain),
  fc.record({ kind: fc.constant("data"), id, last, body }, plain),
  fc.record({ kind: fc.constant("cancel"), id }, plain),
  fc.record({ kind: fc.constant("credit"), id, bytes: id }, plain),
  fc.record({ kind: fc.constantFrom("event", "note"), head, body }, plain),
  fc.record({ kind: fc.constant("audio"), sequence: id, sound: body }, plain),
);

test("a frame comes back as it was written, wherever it lies in a buffer", () =>
  fc.assert(
    fc.property(anyFrame, fc.nat(3), (frame, offset) => {
      const buffer = Uint8Array.of(...new Uint8Array(offset), ...encode(frame));
      assert.deepEqual(decode(buffer.subarray(offset)), frame);
    }),
  ));

test("a damaged frame is read or is called malformed, and nothing else", () =>
  fc.assert(
    fc.property(anyFrame, fc.nat(), fc.nat(255), fc.nat(), (frame, place, byte, length) => {
      const whole = encode(frame);
      const damaged = whole.with(place % whole.length, byte).slice(0, length % (2 * whole.length));
      try {
        decode(damaged);
      } catch (error) {
        assert.ok(error instanceof ConnectionError, String(error));
      }
    }),
  ));

test("what would end the connection is not written", () => {
  const note = (line: string, body: Uint8Array = EMPTY) =>
    encode({ kind: "note", head: bare(line), body });
  assert.equal(note("x".repeat(4096), new Uint8Array(12_280)).length, 16_384);
  assert.throws(() => note("x".repeat(4097)), { code: "too_large" });
  assert.throws(() => note("x", new Uint8Array(16_376)), { code: "too_large" });
  assert.throws(() => note("GET a\nrange: bytes=1-"), TypeError);
  assert.throws(() => note(" "), TypeError);
});

test("samples have their low byte first, are clipped, and come back within a step", () => {
  assert.deepEqual(toPcm(Float32Array.of(2, -2)), unhex("ff7f0180"));
  fc.assert(
    fc.property(fc.float32Array({ min: -1, max: 1, noNaN: true }), (samples) => {
      const back = fromPcm(toPcm(samples));
      assert.ok(samples.every((it, index) => Math.abs(it - Number(back[index])) < 2 ** -15));
    }),
  );
});
