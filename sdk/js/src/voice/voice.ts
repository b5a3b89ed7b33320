import type { Dom } from "../dom.ts";
import { ConnectionError, TenonError } from "../errors.ts";
import type { Line } from "../peer/line.ts";
import type { Link } from "../peer/link.ts";
import type { Schemas } from "../wire.ts";
import { PcmSound } from "./pcm.ts";
import type { Sound } from "./sound.ts";
import { TrackSound } from "./track.ts";

export type VoiceState = "idle" | "hearing" | "thinking" | "speaking";

/** One sentence. The agent's comes just before its sound. */
export interface Caption {
  role: "user" | "assistant";
  text: string;
  /** Whose voice it was, if the agent has a recogniser that knows it. */
  speaker?: string;
}

export interface VoiceOptions {
  /** It stays yours: stop its tracks when you have done with it. */
  microphone: Dom<"MediaStream">;
  /** The id of the thread to go on in. Absent, a new one. */
  thread?: string | undefined;
  /** Of a new thread. Absent, the device's. */
  agent?: string | undefined;
  /** Has the host tell when someone speaks. Otherwise it hears between `press` and `release`. */
  detect?: boolean | undefined;
  /** The milliseconds of quiet that end what was detected. */
  pause?: number | undefined;
  onState?: ((state: VoiceState) => void) | undefined;
  onCaption?: ((caption: Caption) => void) | undefined;
  /** A turn has failed, and the agent's fallback is heard. The conversation goes on. */
  onFailure?: ((error: TenonError) => void) | undefined;
}

/** The last syllable is still on its way from the microphone when a button comes up. */
const TAIL_MS = 200;

/** A conversation aloud. After a lost connection it goes on in the same thread. */
export class Voice {
  /** Plays the agent's voice. Its `srcObject` is the sound, and changes at a reconnection. */
  readonly player: Dom<"HTMLAudioElement"> = new Audio();
  /** Gives what has ended the conversation, or nothing after `stop` or the peer's `close`. */
  readonly ended: Promise<Error | undefined>;
  readonly #line: Line;
  readonly #options: VoiceOptions;
  /** A copy, which can be silenced without touching the caller's. */
  readonly #microphone: MediaStreamTrack;
  #settle: ((cause: Error | undefined) => void) | undefined;
  #unwatch: (() => void) | undefined;
  #stopping: Promise<unknown> | undefined;
  #sound: Sound | undefined;
  #thread: string | undefined;
  #state: VoiceState = "idle";
  #releasing: ReturnType<typeof setTimeout> | undefined;

  constructor(line: Line, options: VoiceOptions) {
    const [track] = options.microphone.getAudioTracks();
    if (track?.readyState !== "live") throw new TypeError("the microphone has no live audio track");
    this.#line = line;
    this.#options = options;
    this.#thread = options.thread;
    this.#microphone = track.clone();
    this.#microphone.enabled = Boolean(options.detect);
    this.#microphone.onended = () => this.#end(new Error("the microphone has been disconnected"));
    this.ended = new Promise((resolve) => {
      this.#settle = resolve;
    });
  }

  /** The id of its thread. */
  get thread(): string {
    return this.#thread ?? "";
  }

  get state(): VoiceState {
    return this.#state;
  }

  /** Begins an utterance, and interrupts the agent. */
  press(): void {
    clearTimeout(this.#releasing);
    this.#microphone.enabled = true;
    this.#tell("voice.press");
  }

  release(): void {
    clearTimeout(this.#releasing);
    this.#releasing = setTimeout(() => {
      this.#microphone.enabled = Boolean(this.#options.detect);
      this.#tell("voice.release");
    }, TAIL_MS);
  }

  /** Stops the agent's sound and its run. The thread keeps only what was heard. */
  interrupt(): void {
    this.#tell("voice.interrupt");
  }

  /** Ends the hearing and the speaking. A run goes on. It settles once the host knows. */
  async stop(): Promise<void> {
    this.#end(undefined);
    await this.#stopping;
  }

  /** @internal */
  async start(): Promise<this> {
    try {
      const link = await this.#line.ready();
      if (!this.#settle) return this;
      this.#unwatch = this.#line.watch((next) => void this.#move(next));
      void this.#line.closed.then((refusal) => this.#end(refusal));
      await this.#startOn(link);
      return this;
    } catch (error) {
      this.#end(error as Error);
      throw error;
    }
  }

  /** @internal */
  takeSound(sequence: number, sound: Uint8Array): void {
    this.#sound?.play?.(sequence, sound);
  }

  /** @internal */
  takeEvent(name: string, data: unknown): void {
    if (!this.#sound) return;
    const { onCaption, onFailure } = this.#options;
    if (name === "voice.state") this.#become((data as { state: VoiceState }).state);
    if (name === "voice.caption") onCaption?.(data as Caption);
    if (name === "voice.hush") this.#sound.hush((data as { sequence: number }).sequence);
    if (name === "voice.failed") onFailure?.(new TenonError(200, data as Schemas["Failure"]));
  }

  async #startOn(link: Link): Promise<void> {
    if (!this.#settle) return;
    const { channel } = link;
    const sound = channel.track ? new TrackSound(channel.track) : new PcmSound(channel);
    this.#sound = sound;
    const { agent, detect, pause } = this.#options;
    const start = { ...sound.format, thread: this.#thread, agent, detect, pause };
    this.#thread = ((await link.ask("voice.start", start)) as { thread: string }).thread;
    if (this.#sound !== sound) return;
    this.player.srcObject = new MediaStream([sound.output]);
    // It settles only once sound has come, which on a track is at the first answer.
    this.player.play().catch((error: unknown) => {
      if (this.#sound === sound) this.#end(error as Error);
    });
    await sound.open(this.#microphone);
  }

  async #move(link: Link | undefined): Promise<void> {
    this.#fallSilent();
    this.#become("idle");
    try {
      if (link) await this.#startOn(link);
    } catch (error) {
      // With this link lost too, the next one is another chance.
      if (link?.isOpen && !(error instanceof ConnectionError)) this.#end(error as Error);
    }
  }

  #become(state: VoiceState): void {
    if (state === this.#state) return;
    this.#state = state;
    this.#options.onState?.(state);
  }

  #tell(event: string): void {
    if (this.#sound) this.#line.link.tell(event);
  }

  #fallSilent(): void {
    this.#sound?.close();
    this.#sound = undefined;
    this.player.srcObject = null;
  }

  #end(cause: Error | undefined): void {
    if (!this.#settle) return;
    // It fails only with the connection, whose end stops the voice as well.
    if (this.#sound) this.#stopping = this.#line.link.ask("voice.stop", {}).catch(() => undefined);
    clearTimeout(this.#releasing);
    this.#unwatch?.();
    this.#fallSilent();
    this.#microphone.stop();
    this.#state = "idle";
    this.#settle(cause);
    this.#settle = undefined;
  }
}
