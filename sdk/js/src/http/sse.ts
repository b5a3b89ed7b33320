import { ConnectionError } from "../errors.ts";

/** The host sends a comment after 15 quiet seconds, so three missed ones mean a dead connection. */
const LONGEST_SILENCE_MS = 45_000;

/** One server-sent event. Its `id` is left out, since the host repeats it in the data. */
export interface Frame {
  event: string;
  data: string;
  /** The `id` of a frame with no data, which only says where the stream is. */
  place?: string;
}

/** Parses server-sent events from text that may be cut anywhere. */
export class FrameParser {
  #line = "";
  #endedInReturn = false;
  #event = "";
  #id = "";
  #data: string[] = [];

  push(text: string): Frame[] {
    if (!text) return [];
    const lines = text.slice(this.#endedInReturn && text[0] === "\n" ? 1 : 0).split(/\r\n|\n|\r/);
    this.#endedInReturn = text.endsWith("\r");
    lines[0] = this.#line + (lines[0] ?? "");
    this.#line = lines.pop() ?? "";
    return lines.flatMap((line) => this.#take(line) ?? []);
  }

  #take(line: string): Frame | undefined {
    if (line) {
      const [, field, value = ""] = /^([^:]*):? ?(.*)$/s.exec(line) ?? [];
      if (field === "event") this.#event = value;
      if (field === "id") this.#id = value;
      if (field === "data") this.#data.push(value);
      return undefined;
    }
    const [event, id, data] = [this.#event || "message", this.#id, this.#data];
    [this.#event, this.#id, this.#data] = ["", "", []];
    if (data.length > 0) return { event, data: data.join("\n") };
    return id ? { event, data: "", place: id } : undefined;
  }
}

/** A stream's frames, until it ends, breaks or falls silent. Leaving early closes it. */
export async function* frames({ body, headers }: Response): AsyncGenerator<Frame, void> {
  if (!body || !headers.get("Content-Type")?.startsWith("text/event-stream")) {
    await body?.cancel();
    throw new TypeError("the server did not answer with a stream of events");
  }
  const [reader, decoder, parser] = [body.getReader(), new TextDecoder(), new FrameParser()];
  const close = (): void => void reader.cancel().catch(() => undefined);
  try {
    for (;;) {
      const watchdog = setTimeout(close, LONGEST_SILENCE_MS);
      const { value } = await reader
        .read()
        .catch((cause: unknown) => {
          throw new ConnectionError("the stream of events broke off", { cause });
        })
        .finally(() => clearTimeout(watchdog));
      if (!value) return;
      yield* parser.push(decoder.decode(value, { stream: true }));
    }
  } finally {
    close();
  }
}
