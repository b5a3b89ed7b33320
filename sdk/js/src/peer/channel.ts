import type { Dom } from "../dom.ts";
import { ConnectionError } from "../errors.ts";
import { readFailure } from "../http/failure.ts";
import { Bell } from "./bell.ts";
import { decode, encode, type Frame, malformed, type Octets } from "./frame.ts";

export type PeerTransport = "webrtc" | "websocket";

/** What a WebSocket and a data channel have in common. */
export interface Socket extends EventTarget {
  binaryType: string;
  readonly readyState: string | number;
  readonly bufferedAmount: number;
  send(message: Octets): void;
  close(): void;
}

interface Parts {
  transport: PeerTransport;
  reliable: Socket;
  lossy?: Socket;
  /** Sound as RTP, in place of audio frames. */
  track?: Dom<"RTCRtpTransceiver">;
  hangUp?: () => void;
}

/** With more bytes than this unsent, a note or a sound would be stale when it arrived. */
const LONGEST_BACKLOG = 64 * 1024;

/** The frames of one connection, whatever carries them. */
export class Channel {
  readonly transport: PeerTransport;
  readonly track: Dom<"RTCRtpTransceiver"> | undefined;
  readonly #parts: Parts;
  readonly #unread: Frame[] = [];
  readonly #change = new Bell();
  #end: Error | undefined;

  constructor(parts: Parts) {
    this.transport = parts.transport;
    this.track = parts.track;
    this.#parts = parts;
    for (const socket of [parts.reliable, parts.lossy]) {
      if (!socket) continue;
      socket.binaryType = "arraybuffer";
      socket.addEventListener("message", (event) => this.#take((event as MessageEvent).data));
    }
    const lost = (): void =>
      this.close(new ConnectionError("the connection to the host has ended"));
    parts.reliable.addEventListener("close", lost);
    // Node tells of a WebSocket that could not be opened only so.
    parts.reliable.addEventListener("error", lost);
  }

  /** Settles once the host has sent something, which it does as soon as it is reached. */
  async opened(signal: AbortSignal): Promise<void> {
    while (this.#unread.length === 0) await this.#news(signal);
  }

  /** Once none is left, it throws why the channel has ended. */
  async receive(signal?: AbortSignal): Promise<Frame> {
    for (;;) {
      const frame = this.#unread.shift();
      if (frame) return frame;
      await this.#news(signal);
    }
  }

  /** On a channel that is closing this does nothing, and `receive` tells. */
  send(frame: Frame): void {
    const [message, { reliable }] = [encode(frame), this.#parts];
    if (isOpen(reliable)) reliable.send(message);
  }

  /** For what may be lost. `false` means that it is lost already. */
  offer(frame: Frame): boolean {
    const [message, { reliable, lossy }] = [encode(frame), this.#parts];
    const socket = lossy && isOpen(lossy) ? lossy : reliable;
    if (!isOpen(socket) || socket.bufferedAmount > LONGEST_BACKLOG) return false;
    socket.send(message);
    return true;
  }

  close(cause: unknown): void {
    if (this.#end) return;
    this.#end = cause instanceof Error ? cause : new ConnectionError(String(cause));
    this.#parts.reliable.close();
    this.#parts.hangUp?.();
    this.#change.ring();
  }

  #news(signal: AbortSignal | undefined): Promise<void> {
    return this.#end ? Promise.reject(this.#end) : this.#change.next(signal);
  }

  #take(message: unknown): void {
    if (this.#end) return;
    try {
      if (!(message instanceof ArrayBuffer)) throw malformed("it is text");
      const frame = decode(new Uint8Array(message));
      if (frame?.kind === "event" && frame.head.line === "goodbye") {
        throw readFailure(200, new TextDecoder().decode(frame.body));
      }
      if (frame) this.#unread.push(frame);
      this.#change.ring();
    } catch (cause) {
      this.close(cause);
    }
  }
}

/** A data channel names its state, and a WebSocket numbers it. */
function isOpen({ readyState }: Socket): boolean {
  return readyState === "open" || readyState === 1;
}
