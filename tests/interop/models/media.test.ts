// Embeddings, transcription and speech through the official JavaScript client.

import assert from "node:assert/strict";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { client, scripted } from "./host.ts";

const model = await scripted("plain");
const everyByte = (length: number) => Uint8Array.from({ length }, (_, index) => index % 256);
const recording = { model, file: new File([everyByte(1024)], "note.wav"), language: "de" };
const heard = "1024 bytes of wav in de";

for (const encoding of [undefined, "float"] as const) {
  test(`embeddings come in the ${encoding ?? "default"} encoding`, async () => {
    const request = { model, input: ["four", "eight ch"], dimensions: 2 };
    const { data } = await client.embeddings.create({ ...request, encoding_format: encoding });
    const vectors = data.map(({ embedding }) => embedding.join(" "));
    assert.deepEqual(vectors, ["4 2", "8 4"]);
  });
}

test("a file is transcribed", async () => {
  assert.equal((await client.audio.transcriptions.create(recording)).text, heard);
});

test("a transcript is streamed", async () => {
  const stream = await client.audio.transcriptions.create({ ...recording, stream: true });
  const events = await Array.fromAsync(stream);
  const deltas = events.filter((event) => event.type === "transcript.text.delta");
  assert.equal(deltas.map(({ delta }) => delta).join(""), heard);
  assert.partialDeepStrictEqual(events.at(-1), { type: "transcript.text.done", text: heard });
});

test("speech is streamed, as mp3 unless another format is named", async () => {
  const speech = await client.audio.speech.create({ model, voice: "coral", input: "hello" });
  assert.equal(speech.headers.get("content-type"), "audio/mpeg");
  assert(speech.body);
  const sound = Buffer.concat([Buffer.from("coral says hello in mp3"), everyByte(256 * 1024)]);
  assert(sound.equals(await buffer(speech.body)));
});
