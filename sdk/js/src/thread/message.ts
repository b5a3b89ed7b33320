import type { Schemas } from "../wire.ts";

/** Text alone, or with attachments and a `mode` for when a run is under way. */
export type Message =
  | string
  | (Omit<Schemas["NewMessage"], "attachments"> & {
      attachments?: readonly (File | Schemas["Attachment"])[];
    });

/** A multiple of 3, so that the pieces' base64 can be joined, and few enough to be arguments. */
const PIECE = 3 * 4096;

export async function toWire(message: Message): Promise<Schemas["NewMessage"]> {
  if (typeof message === "string") return { text: message };
  return { ...message, attachments: await Promise.all((message.attachments ?? []).map(attach)) };
}

async function attach(file: File | Schemas["Attachment"]): Promise<Schemas["Attachment"]> {
  if ("data" in file) return file;
  const bytes = new Uint8Array(await file.arrayBuffer());
  let data = "";
  for (let start = 0; start < bytes.length; start += PIECE) {
    data += btoa(String.fromCharCode(...bytes.subarray(start, start + PIECE)));
  }
  return { name: file.name, mime_type: file.type || undefined, data };
}
