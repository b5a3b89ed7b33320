/** Carries a conversation's sound both ways, on one connection. */
export interface Sound {
  /** What `voice.start` has to say of it. */
  readonly format: { codec: "opus" | "pcm"; rate: number };
  /** The agent's voice. */
  readonly output: MediaStreamTrack;
  /** Begins to send. */
  open(microphone: MediaStreamTrack): Promise<void>;
  /** Takes an audio frame, where the sound comes in those. */
  play?(sequence: number, sound: Uint8Array): void;
  /** Drops what is not yet played of the sound before `sequence`. */
  hush(sequence: number): void;
  close(): void;
}

/** What speech models give, so the host need not resample their sound. */
export const RATE = 24_000;
