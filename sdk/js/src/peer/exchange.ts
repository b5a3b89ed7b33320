import { Bell } from "./bell.ts";
import {
  EMPTY,
  type Frame,
  type Head,
  join,
  LARGEST_FRAME,
  LARGEST_HEAD,
  malformed,
  type Octets,
  PREFIX,
} from "./frame.ts";

export type Body = Uint8Array | Blob;

/** The bytes of one body that this end takes before it gives credit. */
export const WINDOW = 256 * 1024;
const HOST_WINDOW = 64 * 1024;
/** What fits beside any head. */
const FIRST_PIECE = LARGEST_FRAME - PREFIX - 2 - LARGEST_HEAD;
/** So much of a Blob is in memory at a time. */
const SLICE = 1024 * 1024;

/** One call, by either end: a body each way, under credit. */
export class Exchange {
  readonly #id: number;
  readonly #send: (frame: Frame) => void;
  readonly #onOver: () => void;
  readonly #change = new Bell();
  readonly #unread: Uint8Array[] = [];
  #head: Head | undefined;
  #isComplete = false;
  #isOver = false;
  #failure: { cause: unknown } | undefined;
  #credit = HOST_WINDOW;
  /** What the host may still send, and what has been read but not yet credited. */
  #room = WINDOW;
  #owed = 0;

  /** `onOver` is called once, when no more frames of it count. */
  constructor(id: number, send: (frame: Frame) => void, onOver: () => void) {
    this.#id = id;
    this.#send = send;
    this.#onOver = onOver;
  }

  /** Whether all of the host's body has arrived. */
  get isComplete(): boolean {
    return this.#isComplete;
  }

  /** The head leaves at once, since calls have to be in the order of their ids. */
  async write(kind: "call" | "reply", head: Head, body: Body): Promise<void> {
    if (this.#isOver) return;
    const [id, size] = [this.#id, body instanceof Blob ? body.size : body.length];
    const first = body instanceof Blob ? EMPTY : body.subarray(0, FIRST_PIECE);
    this.#send({ kind, id, last: first.length === size, head, body: first });
    this.#credit -= first.length;
    for (let at = first.length; at < size; at += SLICE) {
      const slice =
        body instanceof Blob ? await readSlice(body, at) : body.subarray(at, at + SLICE);
      if (!(await this.#writeSlice(slice, at + SLICE >= size))) return;
    }
    if (kind === "reply") this.#finish();
  }

  async head(): Promise<Head> {
    while (!this.#head) await this.#news();
    return this.#head;
  }

  /** The next piece of the host's body, or nothing at its end. */
  async read(): Promise<Uint8Array | undefined> {
    while (this.#unread.length === 0 && !this.#isComplete) await this.#news();
    const piece = this.#unread.shift();
    this.#owed += piece?.length ?? 0;
    if (this.#owed >= WINDOW / 4 && !this.#isComplete && !this.#isOver) {
      this.#send({ kind: "credit", id: this.#id, bytes: this.#owed });
      this.#room += this.#owed;
      this.#owed = 0;
    }
    return piece;
  }

  async readAll(): Promise<Octets> {
    const pieces: Uint8Array[] = [];
    for (let piece = await this.read(); piece; piece = await this.read()) pieces.push(piece);
    return join(pieces);
  }

  /** Takes one of the host's frames for this call. */
  take(frame: Extract<Frame, { last: boolean } | { kind: "credit" }>): void {
    if (frame.kind === "credit") {
      this.#credit += frame.bytes;
    } else {
      this.#room -= frame.body.length;
      if (this.#room < 0) throw malformed("a body has gone past its credit");
      if (frame.kind !== "data") this.#head = frame.head;
      if (frame.body.length > 0) this.#unread.push(frame.body);
      this.#isComplete = frame.last;
      // This end's calls are the odd ones, and the end of its reply is the end of a call.
      if (frame.last && this.#id % 2 === 1) this.#finish();
    }
    this.#change.ring();
  }

  /** Ends it from this side, and tells the host. */
  cancel(cause: unknown): void {
    if (!this.#isOver) this.#send({ kind: "cancel", id: this.#id });
    this.fail(cause);
  }

  fail(cause: unknown): void {
    if (!this.#isOver) this.#failure = { cause };
    this.#finish();
  }

  /** Says whether the call goes on. */
  async #writeSlice(slice: Uint8Array, isLast: boolean): Promise<boolean> {
    for (let rest = slice; rest.length > 0; ) {
      while (this.#credit === 0 && !this.#isOver) await this.#change.next();
      if (this.#isOver) return false;
      const body = rest.subarray(0, Math.min(this.#credit, LARGEST_FRAME - PREFIX));
      rest = rest.subarray(body.length);
      this.#credit -= body.length;
      this.#send({ kind: "data", id: this.#id, last: isLast && rest.length === 0, body });
    }
    return true;
  }

  #news(): Promise<void> {
    if (this.#failure) throw this.#failure.cause;
    if (this.#isOver) throw malformed("a reply has ended with no head");
    return this.#change.next();
  }

  #finish(): void {
    if (this.#isOver) return;
    this.#isOver = true;
    this.#onOver();
    this.#change.ring();
  }
}

async function readSlice(blob: Blob, at: number): Promise<Uint8Array> {
  return new Uint8Array(await blob.slice(at, at + SLICE).arrayBuffer());
}
