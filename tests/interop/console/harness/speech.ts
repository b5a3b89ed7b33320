// What Chromium's microphone says, and speech models that need no understanding of it.

import { rmSync } from "node:fs";
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { serve } from "./loopback.ts";

const RATE = 24_000;
export const TRANSCRIPT = "How long should a tenon be?";

/** A buzz whose pitch wanders, as a voice's does. A steady tone would be taken for noise. */
function buzz(seconds: number): Buffer {
  let phase = 0;
  const samples = Int16Array.from({ length: seconds * RATE }, (_, index) => {
    phase += (160 + 50 * Math.sin((index / RATE) * 15)) / RATE;
    return 16_000 * ((phase % 1) - 0.5);
  });
  return Buffer.from(samples.buffer);
}

/** Gives the path of a WAV file with one utterance and a pause, which Chromium plays over and over. */
export async function recordUtterance(): Promise<string> {
  const pcm = Buffer.concat([buzz(1.5), Buffer.alloc(2 * 4 * RATE)]);
  const words = (...numbers: number[]) => Buffer.from(Uint32Array.from(numbers).buffer);
  const halves = (...numbers: number[]) => Buffer.from(Uint16Array.from(numbers).buffer);
  const start = [Buffer.from("RIFF"), words(36 + pcm.length), Buffer.from("WAVEfmt ")];
  const format = [words(16), halves(1, 1), words(RATE, 2 * RATE), halves(2, 16)];
  const data = [Buffer.from("data"), words(pcm.length), pcm];
  const folder = await mkdtemp(join(tmpdir(), "tenon-microphone-"));
  process.once("exit", () => rmSync(folder, { recursive: true }));
  const path = join(folder, "utterance.wav");
  await writeFile(path, Buffer.concat([...start, ...format, ...data]));
  return path;
}

/** Every utterance is `TRANSCRIPT`, and every sentence lasts a minute. Gives their base URL. */
export async function serveSpeech(): Promise<string> {
  const origin = await serve(async (request, response) => {
    await buffer(request);
    const isSpeech = request.url?.endsWith("/speech");
    response.setHeader("content-type", isSpeech ? "audio/pcm" : "application/json");
    response.end(isSpeech ? buzz(60) : JSON.stringify({ text: TRANSCRIPT }));
  });
  return `${origin}/v1`;
}
