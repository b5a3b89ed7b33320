import type { Channel } from "../peer/channel.ts";
import { RATE, type Sound } from "./sound.ts";

/** 20 ms. */
const FRAME = RATE / 50;
const FULL_SCALE = 32_767;
/** The start that a stretch of speech is given on the frames that follow it. */
const LEAD_S = 0.06;

/** Sound as audio frames of plain samples, for a connection that has no track. */
export class PcmSound implements Sound {
  readonly format = { codec: "pcm", rate: RATE } as const;
  readonly output: MediaStreamTrack;
  readonly #channel: Channel;
  readonly #context = new AudioContext({ sampleRate: RATE });
  readonly #speaker = this.#context.createMediaStreamDestination();
  /** Each frame that has not played to its end, with its number. */
  readonly #scheduled = new Map<AudioBufferSourceNode, number>();
  /** Kept, since a browser may collect a source that nothing refers to. */
  #source: MediaStreamAudioSourceNode | undefined;
  #hushedBefore: number | undefined;
  #playsUntil = 0;
  #sent = 0;

  constructor(channel: Channel) {
    this.#channel = channel;
    [this.output] = this.#speaker.stream.getAudioTracks() as [MediaStreamTrack];
  }

  async open(microphone: MediaStreamTrack): Promise<void> {
    // A file of its own, since a strict content security policy refuses a script from a Blob.
    await this.#context.audioWorklet.addModule(new URL("./capture.js", import.meta.url));
    const capture = new AudioWorkletNode(this.#context, "tenon-capture", {
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: "explicit",
      processorOptions: { samples: FRAME },
    });
    capture.port.onmessage = ({ data }: MessageEvent<Float32Array>) => {
      this.#channel.offer({ kind: "audio", sequence: this.#sent++, sound: toPcm(data) });
    };
    this.#source = this.#context.createMediaStreamSource(new MediaStream([microphone]));
    this.#source.connect(capture);
  }

  play(sequence: number, sound: Uint8Array): void {
    const samples = fromPcm(sound);
    if (samples.length === 0 || this.#isHushed(sequence)) return;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
    buffer.copyToChannel(samples, 0);
    const node = new AudioBufferSourceNode(this.#context, { buffer });
    const now = this.#context.currentTime;
    const start = this.#playsUntil > now ? this.#playsUntil : now + LEAD_S;
    this.#playsUntil = start + buffer.duration;
    this.#scheduled.set(node, sequence);
    node.onended = () => this.#scheduled.delete(node);
    node.connect(this.#speaker);
    node.start(start);
  }

  hush(sequence: number): void {
    this.#hushedBefore = sequence;
    for (const [node, number] of this.#scheduled) {
      if (!this.#isHushed(number)) continue;
      node.stop();
      this.#scheduled.delete(node);
    }
    if (this.#scheduled.size === 0) this.#playsUntil = 0;
  }

  close(): void {
    this.#source?.disconnect();
    void this.#context.close();
  }

  /** The numbers wrap, so their difference is taken as a signed one of 32 bits. */
  #isHushed(sequence: number): boolean {
    return this.#hushedBefore !== undefined && ((sequence - this.#hushedBefore) | 0) < 0;
  }
}

export function toPcm(samples: Float32Array): Uint8Array {
  const view = new DataView(new ArrayBuffer(2 * samples.length));
  for (const [index, sample] of samples.entries()) {
    view.setInt16(2 * index, Math.round(Math.max(-1, Math.min(1, sample)) * FULL_SCALE), true);
  }
  return new Uint8Array(view.buffer);
}

export function fromPcm(sound: Uint8Array): Float32Array<ArrayBuffer> {
  const [view, length] = [new DataView(sound.buffer, sound.byteOffset), sound.length >> 1];
  return Float32Array.from({ length }, (_, index) => view.getInt16(2 * index, true) / FULL_SCALE);
}
