/** The frames of the peer protocol, to and from bytes. */

import { ConnectionError, TenonError } from "../errors.ts";

export type Octets = Uint8Array<ArrayBuffer>;

export interface Head {
  line: string;
  fields: [name: string, value: string][];
}

export type Frame =
  | { kind: "call" | "reply"; id: number; last: boolean; head: Head; body: Uint8Array }
  | { kind: "data"; id: number; last: boolean; body: Uint8Array }
  | { kind: "cancel"; id: number }
  | { kind: "credit"; id: number; bytes: number }
  | { kind: "event" | "note"; head: Head; body: Uint8Array }
  | { kind: "audio"; sequence: number; sound: Uint8Array };

export const LARGEST_FRAME = 16_384;
export const LARGEST_HEAD = 4096;
/** The kind, the flags and the number. */
export const PREFIX = 6;
export const EMPTY = new Uint8Array();

const KINDS = ["call", "reply", "data", "cancel", "credit", "event", "note", "audio"] as const;
const LAST = 1;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function utf8(text: string): Octets {
  return encoder.encode(text);
}

export function toJson(value: unknown): Octets {
  return utf8(JSON.stringify(value));
}

export function fromJson(body: Uint8Array): unknown {
  return body.length > 0 ? JSON.parse(decoder.decode(body)) : {};
}

export function bare(line: string): Head {
  return { line, fields: [] };
}

export function join(pieces: Uint8Array[]): Octets {
  const whole = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

/** It refuses what the host would end the whole connection for. */
export function encode(frame: Frame): Octets {
  const flags = "last" in frame && frame.last ? LAST : 0;
  const number = "id" in frame ? frame.id : "sequence" in frame ? frame.sequence : 0;
  const start = Uint8Array.of(KINDS.indexOf(frame.kind) + 1, flags);
  return within(LARGEST_FRAME, "a frame", join([start, bigEndian(number), ...restOf(frame)]));
}

function restOf(frame: Frame): Uint8Array[] {
  if ("head" in frame) return [...encodeHead(frame.head), frame.body];
  if (frame.kind === "data") return [frame.body];
  if (frame.kind === "credit") return [bigEndian(frame.bytes)];
  return frame.kind === "audio" ? [frame.sound] : [];
}

function encodeHead({ line, fields }: Head): Uint8Array[] {
  const lines = [line, ...fields.map(([name, value]) => `${name}: ${value}`)];
  if (!line.trim() || lines.some((it) => it.includes("\n"))) {
    throw new TypeError(`${JSON.stringify(line)} is empty, or has a line break in it or a field`);
  }
  const text = within(LARGEST_HEAD, "a path with its headers", utf8(lines.join("\n")));
  return [bigEndian(text.length).subarray(2), text];
}

function bigEndian(number: number): Uint8Array {
  return Uint8Array.of(number >>> 24, number >>> 16, number >>> 8, number);
}

function within(limit: number, what: string, bytes: Octets): Octets {
  if (bytes.length <= limit) return bytes;
  const message = `${what} may have ${limit} bytes, and this has ${bytes.length}`;
  throw new TenonError(413, { error: { code: "too_large", message } });
}

/** Gives nothing for a kind that a later host has added. */
export function decode(bytes: Uint8Array): Frame | undefined {
  if (bytes.length < PREFIX) throw malformed("it is shorter than its prefix");
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const kind = KINDS[view.getUint8(0) - 1];
  const last = (view.getUint8(1) & LAST) !== 0;
  const [id, rest] = [view.getUint32(2), bytes.subarray(PREFIX)];
  switch (kind) {
    case "call":
    case "reply":
      return { kind, id, last, ...decodeHead(rest) };
    case "data":
      return { kind, id, last, body: rest };
    case "cancel":
      return { kind, id };
    case "credit":
      if (rest.length < 4) throw malformed("its credit is not 4 bytes");
      return { kind, id, bytes: view.getUint32(PREFIX) };
    case "event":
    case "note":
      return { kind, ...decodeHead(rest) };
    case "audio":
      return { kind, sequence: id, sound: rest };
    case undefined:
      return undefined;
  }
}

function decodeHead(rest: Uint8Array): { head: Head; body: Uint8Array } {
  const [high = 0, low = 0] = rest;
  const end = 2 + high * 256 + low;
  if (rest.length < end) throw malformed("it ends within its head");
  const [line, ...fields] = textOf(rest.subarray(2, end))
    .split("\n")
    .map((it) => it.trim());
  if (!line) throw malformed("its head is empty");
  const head = { line, fields: fields.filter(Boolean).map(decodeField) };
  return { head, body: rest.subarray(end) };
}

function textOf(head: Uint8Array): string {
  try {
    return decoder.decode(head);
  } catch {
    throw malformed("its head is not UTF-8");
  }
}

function decodeField(field: string): [string, string] {
  const colon = field.indexOf(":");
  if (colon < 0) throw malformed("a field has no colon");
  return [field.slice(0, colon).trim().toLowerCase(), field.slice(colon + 1).trim()];
}

export function malformed(why: string): ConnectionError {
  return new ConnectionError(`the host has sent a malformed frame: ${why}`);
}
