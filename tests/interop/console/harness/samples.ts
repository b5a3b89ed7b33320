// Files for the console to install and to show, made on the spot.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { crc32, deflateSync } from "node:zlib";
import { setting } from "./settings.ts";

/** The word counter, which has no manifest of its own, with this one in a custom section. */
export async function wordCounter(manifest: string): Promise<Buffer> {
  const name = "tenon:manifest";
  const section = Buffer.concat([Buffer.of(name.length), Buffer.from(name + manifest)]);
  assert(section.length < 1 << 14, "its length has to fit two bytes of LEB128");
  const head = Buffer.of(0, (section.length & 0x7f) | 0x80, section.length >> 7);
  return Buffer.concat([await readFile(setting("WORD_COUNT_WASM")), head, section]);
}

export function textFile(name: string, text: string, mimeType = "text/plain") {
  return { name, mimeType, buffer: Buffer.from(text) };
}

/** A grey square. */
export function pngFile(name: string, side: number) {
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type: string, data: Buffer) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  const line = Buffer.alloc(1 + side, 0x80).fill(0, 0, 1);
  const buffer = Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.concat([word(side), word(side), Buffer.of(8, 0, 0, 0, 0)])),
    chunk("IDAT", deflateSync(Buffer.concat(Array(side).fill(line)))),
    chunk("IEND", Buffer.of()),
  ]);
  return { name, mimeType: "image/png", buffer };
}
