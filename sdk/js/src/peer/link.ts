import { ConnectionError } from "../errors.ts";
import { readFailure } from "../http/failure.ts";
import type { Channel } from "./channel.ts";
import { type Body, Exchange } from "./exchange.ts";
import { bare, EMPTY, encode, type Frame, fromJson, type Head, toJson } from "./frame.ts";

/** What the host sends unasked. */
export interface Listener {
  /** `signal` aborts once the call is over, as when the host cancels it. */
  call(exchange: Exchange, signal: AbortSignal): Promise<void>;
  event(name: string, data: unknown): void;
  audio(sequence: number, sound: Uint8Array): void;
}

/** The host takes 64, and one is kept for `ping`. Further ones wait here for their turn. */
const MOST_CALLS = 63;
/** The parts that patience is cut into. Counting them is safe from timers that a browser slows. */
const CHECKS = 3;

/** One connection that has been welcomed, and the calls on it. */
export class Link {
  readonly channel: Channel;
  /** Gives the cause of its end. */
  readonly ended: Promise<unknown>;
  readonly #listener: Listener;
  readonly #exchanges = new Map<number, Exchange>();
  /** Each starts a call that has waited, oldest first. */
  readonly #queue = new Set<() => void>();
  #end: ConnectionError | undefined;
  #nextId = 1;
  #openCalls = 0;
  #silentChecks = 0;

  /** `patience` is the seconds of silence after which the host counts as gone. */
  constructor(channel: Channel, listener: Listener, patience: number) {
    this.channel = channel;
    this.#listener = listener;
    this.ended = this.#run(patience);
  }

  get isOpen(): boolean {
    return !this.#end;
  }

  /** Settles once the call has begun. The exchange then has the reply. */
  async call(head: Head, body: Body, signal?: AbortSignal): Promise<Exchange> {
    signal?.throwIfAborted();
    // Refused here, a head that is too long takes no id and no turn.
    encode({ kind: "note", head, body: EMPTY });
    const exchange = await new Promise<Exchange | undefined>((resolve) => {
      const start = (): void => {
        this.#queue.delete(start);
        signal?.removeEventListener("abort", start);
        resolve(this.#end || signal?.aborted ? undefined : this.#begin(head, body, signal));
      };
      signal?.addEventListener("abort", start);
      if (this.#end || this.#openCalls < MOST_CALLS) start();
      else this.#queue.add(start);
    });
    if (!exchange) throw signal?.aborted ? signal.reason : this.#end;
    return exchange;
  }

  /** Calls a method that takes and gives JSON. */
  async ask(method: string, body: unknown, signal?: AbortSignal): Promise<unknown> {
    const exchange = await this.call(bare(method), toJson(body), signal);
    const [status, reply] = [Number((await exchange.head()).line), await exchange.readAll()];
    if (status >= 300) throw readFailure(status, new TextDecoder().decode(reply));
    return fromJson(reply);
  }

  tell(event: string, data: unknown = {}): void {
    this.channel.send({ kind: "event", head: bare(event), body: toJson(data) });
  }

  #begin(head: Head, body: Body, signal: AbortSignal | undefined): Exchange {
    const cancel = (): void => exchange.cancel(signal?.reason);
    const exchange = this.#open(this.#takeId(), () => {
      signal?.removeEventListener("abort", cancel);
      this.#openCalls--;
      // After the `cancel` that may have ended this one, so the host has room.
      this.#queue.values().next().value?.();
    });
    this.#openCalls++;
    signal?.addEventListener("abort", cancel);
    exchange.write("call", head, body).catch((cause: unknown) => exchange.cancel(cause));
    return exchange;
  }

  #takeId(): number {
    this.#nextId += 2;
    return this.#nextId - 2;
  }

  #open(id: number, onOver: () => void): Exchange {
    const send = (frame: Frame): void => this.channel.send(frame);
    const exchange = new Exchange(id, send, () => {
      this.#exchanges.delete(id);
      onOver();
    });
    this.#exchanges.set(id, exchange);
    return exchange;
  }

  async #run(patience: number): Promise<unknown> {
    const watch = setInterval(() => this.#check(patience), (patience * 1000) / CHECKS);
    try {
      for (;;) this.#take(await this.channel.receive());
    } catch (cause) {
      clearInterval(watch);
      this.channel.close(cause);
      this.#end = new ConnectionError("the connection to the host has ended", { cause });
      for (const start of this.#queue) start();
      for (const exchange of this.#exchanges.values()) exchange.fail(this.#end);
      return cause;
    }
  }

  /** A page sees none of a WebSocket's own pings, so it asks. Any frame will do as the answer. */
  #check(patience: number): void {
    const silent = this.#silentChecks++;
    if (silent >= CHECKS) {
      this.channel.close(new ConnectionError(`the host has been silent for ${patience} s`));
    } else if (silent > 0) {
      const id = this.#takeId();
      this.channel.send({ kind: "call", id, last: true, head: bare("ping"), body: EMPTY });
    }
  }

  #take(frame: Frame): void {
    this.#silentChecks = 0;
    switch (frame.kind) {
      case "call": {
        const over = new AbortController();
        const exchange = this.#open(frame.id, () => over.abort());
        exchange.take(frame);
        this.#listener
          .call(exchange, over.signal)
          .catch((cause: unknown) => exchange.cancel(cause));
        break;
      }
      case "reply":
      case "data":
      case "credit":
        this.#exchanges.get(frame.id)?.take(frame);
        break;
      case "cancel":
        this.#exchanges.get(frame.id)?.fail(new ConnectionError("the host has broken off a call"));
        break;
      case "event":
        this.#listener.event(frame.head.line, fromJson(frame.body));
        break;
      case "audio":
        this.#listener.audio(frame.sequence, frame.sound);
        break;
      case "note":
        break;
    }
  }
}
