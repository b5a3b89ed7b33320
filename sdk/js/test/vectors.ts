import { readFileSync } from "node:fs";
import { join } from "node:path";

interface Example {
  why?: string;
  hex: string;
  frame: { kind: string; body?: string; sound?: string };
}

type Signed = Record<"text" | "signature", string>;

interface Vectors extends Record<"frames" | "tolerated" | "malformed", Example[]> {
  signature: Signed & Record<"seed" | "key" | "workspace" | "nonce", string>;
  webrtc_signature: Signed & Record<"offer" | "answer", string>;
}

/** `DOCS` is for tests that run from a copy of this package. */
const docs = process.env.DOCS ?? join(import.meta.dirname, "../../../docs");

export const vectors = JSON.parse(readFileSync(join(docs, "peer-vectors.json"), "utf8")) as Vectors;

export function unhex(hex: string): Uint8Array {
  return new Uint8Array(Buffer.from(hex, "hex"));
}
