// Files for the console to install and to show, made on the spot.

import assert from "node:assert/strict";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";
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

/** One page with one line. */
export function pdfFile(name: string, line: string) {
  const content = `BT /F1 12 Tf 72 720 Td (${line}) Tj ET`;
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
    "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
    `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
  ];
  let [text, table] = ["%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"];
  for (const [index, object] of objects.entries()) {
    table += `${String(text.length).padStart(10, "0")} 00000 n \n`;
    text += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n${text.length}\n%%EOF\n`;
  return textFile(name, text + table + trailer, "application/pdf");
}

/** An archive of one file, which is not compressed. */
export function zipFile(name: string, path: string, text: string) {
  const [named, data] = [Buffer.from(path), Buffer.from(text)];
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  // Version 2.0 and the flag for UTF-8, no method, no time, the first date, and then the file's own.
  const head = Buffer.concat([
    Buffer.of(20, 0, 0, 8, 0, 0, 0, 0, 33, 0),
    words(crc32(data), data.length, data.length, named.length),
  ]);
  const local = Buffer.concat([words(0x04034b50), head, named, data]);
  const central = Buffer.concat([
    words(0x02014b50),
    Buffer.of(20, 0),
    head,
    Buffer.alloc(14),
    named,
  ]);
  const end = words(0x06054b50, 0, 0x10001, central.length, local.length);
  const buffer = Buffer.concat([local, central, end, Buffer.alloc(2)]);
  return { name, mimeType: "application/zip", buffer };
}

/** A folder on disk, for as long as the test runs. Returns its path. */
export async function folderOf(t: TestContext, name: string, files: Record<string, string>) {
  const parent = await mkdtemp(join(tmpdir(), "tenon-"));
  t.after(() => rm(parent, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(parent, name, path)), { recursive: true });
    await writeFile(join(parent, name, path), text);
  }
  return join(parent, name);
}
