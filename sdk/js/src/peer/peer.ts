import { TenonError } from "../errors.ts";
import type { Connection } from "../http/follow.ts";
import type { Transport } from "../http/transport.ts";
import { Voice, type VoiceOptions } from "../voice/voice.ts";
import type { Abortable } from "../wire.ts";
import { WorkspaceHandle } from "../workspace.ts";
import type { PeerTransport } from "./channel.ts";
import type { Device } from "./device.ts";
import { dial, type Target } from "./dial.ts";
import { fetchOn } from "./fetch.ts";
import { bare, toJson } from "./frame.ts";
import { greet, type Welcome } from "./greeting.ts";
import { Line } from "./line.ts";
import { Link, type Listener } from "./link.ts";
import { declaration, type PeerTool, serve } from "./tools.ts";

/** The `signal` aborts only the first connection. After that, `close` ends the peer. */
export interface PeerOptions extends Abortable {
  /** Absent, WebRTC where it exists and gets through, and otherwise a WebSocket. */
  transport?: PeerTransport | undefined;
  tools?: readonly PeerTool[] | undefined;
  /** In place of the client's token or session. */
  device?: Device | undefined;
  /** The seconds of silence after which each end takes the other for gone. Absent, 30. */
  patience?: number | undefined;
  onConnection?: ((connection: Connection) => void) | undefined;
  /** Hears every event of the host's. */
  onEvent?: ((name: string, data: unknown) => void) | undefined;
}

/** One lasting connection, on which the host can also call this end's tools, and sound can flow. */
export class Peer {
  /** Its requests are calls on this connection. They are repeated, and resume, as on HTTP. */
  readonly workspace: WorkspaceHandle;
  readonly #target: Target;
  readonly #options: PeerOptions;
  #tools: readonly PeerTool[];
  #voice: Voice | undefined;
  // `connect` sets both before anyone else has the peer.
  #line!: Line;
  #welcome!: Welcome;

  private constructor(transport: Transport, workspace: string, options: PeerOptions) {
    const carried = transport.over(async (path, init) =>
      fetchOn(await this.#line.ready(init.signal ?? undefined), path, init),
    );
    this.workspace = new WorkspaceHandle(carried, workspace);
    this.#target = { ...transport.endpoint, workspace };
    this.#options = options;
    this.#tools = options.tools ?? [];
  }

  /** What `WorkspaceHandle.connect` does. */
  static async connect(via: Transport, workspace: string, options: PeerOptions): Promise<Peer> {
    const { onConnection, signal = new AbortController().signal } = options;
    const peer = new Peer(via, workspace, options);
    onConnection?.("connecting");
    peer.#line = new Line(await peer.#open(signal), (closing) => peer.#open(closing));
    peer.#line.watch((link) => onConnection?.(link ? "open" : "reconnecting"));
    onConnection?.("open");
    return peer;
  }

  /** Who the host takes this peer for. */
  get welcome(): Welcome {
    return this.#welcome;
  }

  /** It is chosen anew at each reconnection. */
  get transport(): PeerTransport {
    return this.#line.link.channel.transport;
  }

  /** Gives the refusal that connecting again would not mend, or nothing after `close`. */
  get closed(): Promise<TenonError | undefined> {
    return this.#line.closed;
  }

  /** Replaces the tools that this end serves, also after each reconnection. */
  async declare(tools: readonly PeerTool[], options?: Abortable): Promise<void> {
    await this.call("tools.declare", declaration(tools), options);
    this.#tools = tools;
  }

  /** Begins a conversation aloud, in place of any other on this connection. */
  async talk(options: VoiceOptions): Promise<Voice> {
    const [previous, voice] = [this.#voice, new Voice(this.#line, options)];
    this.#voice = voice;
    // The host serves calls side by side, so a stop could otherwise overtake this start.
    await previous?.stop();
    return voice.start();
  }

  /** For the methods that are no routes, such as `ping`. */
  async call(method: string, body: unknown = {}, { signal }: Abortable = {}): Promise<unknown> {
    return (await this.#line.ready(signal)).ask(method, body, signal);
  }

  /** A call of `VERB path` that gets no reply and may be lost. `false` means that it is already. */
  note(method: string, body: unknown = {}): boolean {
    return this.#line.link.channel.offer({ kind: "note", head: bare(method), body: toJson(body) });
  }

  /** Sends an event. Between two connections it is dropped. */
  tell(event: string, data?: unknown): void {
    this.#line.link.tell(event, data);
  }

  close(): void {
    this.#line.close();
  }

  async #open(signal: AbortSignal, mayRenew = true): Promise<Link> {
    const { transport, device, patience = 30 } = this.#options;
    const { credentials, workspace } = this.#target;
    const proof = device ? {} : await credentials.proof();
    const dialled = await dial(this.#target, transport, signal);
    try {
      this.#welcome = await greet(dialled, { workspace, patience, proof, device }, signal);
      const link = new Link(dialled.channel, this.#listener, patience);
      if (this.#tools.length > 0) await link.ask("tools.declare", declaration(this.#tools), signal);
      return link;
    } catch (error) {
      dialled.channel.close(error);
      const isRefused = !device && error instanceof TenonError && error.code === "unauthorized";
      if (isRefused && credentials.refused(proof) && mayRenew) return this.#open(signal, false);
      throw error;
    }
  }

  readonly #listener: Listener = {
    call: (exchange, signal) => serve(this.#tools, exchange, signal),
    audio: (sequence, sound) => this.#voice?.takeSound(sequence, sound),
    // In turns of their own, so that a callback which throws does not end the connection.
    event: (name, data) => {
      queueMicrotask(() => this.#voice?.takeEvent(name, data));
      queueMicrotask(() => this.#options.onEvent?.(name, data));
    },
  };
}
