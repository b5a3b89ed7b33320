import { RATE, type Sound } from "./sound.ts";

/** A jitter buffer cannot be emptied, so it plays out unheard. It seldom holds more than this. */
const BUFFERED_MS = 250;

/** Sound as RTP, which the browser encodes, paces and mends. */
export class TrackSound implements Sound {
  readonly format = { codec: "opus", rate: RATE } as const;
  readonly output: MediaStreamTrack;
  readonly #sender: RTCRtpSender;

  constructor({ sender, receiver }: RTCRtpTransceiver) {
    this.#sender = sender;
    this.output = receiver.track;
  }

  open(microphone: MediaStreamTrack): Promise<void> {
    return this.#sender.replaceTrack(microphone);
  }

  hush(): void {
    this.output.enabled = false;
    setTimeout(() => {
      this.output.enabled = true;
    }, BUFFERED_MS);
  }

  close(): void {
    // It fails only on a connection that has ended, which sends nothing anyway.
    this.#sender.replaceTrack(null).catch(() => undefined);
  }
}
