// Runs in Chromium, and gives the tests' scripts their globals.

// biome-ignore lint/suspicious/noExplicitAny: the client's types are not beside the copy that this runs from
type Untyped = any;

declare global {
  var sdk: Untyped;
  var peer: Untyped;
  var voice: Untyped;
  /** What the callbacks have been told, in order. */
  var seen: Record<"connections" | "states" | "captions" | "events" | "codes", Untyped[]>;
  /** What the voice has played. */
  var recording: { rate: number; samples: number[] };
  var connect: (client: object, options?: object) => Promise<void>;
  var talk: (options: object) => Promise<string>;
  /** A microphone that is silent, but for the pitches that `hum` gives it. */
  var hummer: () => MediaStream;
  var hum: (pitch: number, seconds: number) => Promise<unknown>;
  var MediaStreamTrackProcessor: Untyped;
}

const client = "/index.ts";

globalThis.seen = { connections: [], states: [], captions: [], events: [], codes: [] };

globalThis.connect = async (settings, options) => {
  globalThis.sdk = await import(client);
  globalThis.peer = await new sdk.Tenon(settings).workspace().connect({
    onConnection: (connection: string) => seen.connections.push(connection),
    ...options,
  });
};

globalThis.talk = async (options) => {
  globalThis.voice = await peer.talk({
    onState: (state: string) => seen.states.push(state),
    onCaption: (caption: object) => seen.captions.push(caption),
    onFailure: reportError,
    ...options,
  });
  void record(voice.player.srcObject.getAudioTracks()[0]);
  return voice.thread;
};

async function record(track: MediaStreamTrack): Promise<void> {
  globalThis.recording = { rate: 0, samples: [] };
  const { readable } = new MediaStreamTrackProcessor({ track, maxBufferSize: 10_000 });
  for await (const sound of readable) {
    const samples = new Float32Array(sound.numberOfFrames);
    sound.copyTo(samples, { planeIndex: 0, format: "f32-planar" });
    // A track may have another rate until its first packet.
    if (sound.sampleRate !== recording.rate) recording = { rate: sound.sampleRate, samples: [] };
    recording.samples.push(...samples);
    sound.close();
  }
}

globalThis.hummer = () => {
  const context = new AudioContext();
  const microphone = context.createMediaStreamDestination();
  const volume = new GainNode(context, { gain: 0.3 });
  volume.connect(microphone);
  // With no source at all, the track would carry nothing, and not silence.
  const silence = new ConstantSourceNode(context, { offset: 0 });
  silence.connect(volume);
  silence.start();
  globalThis.hum = (frequency, seconds) => {
    const tone = new OscillatorNode(context, { frequency });
    tone.connect(volume);
    tone.start();
    tone.stop(context.currentTime + seconds);
    return new Promise((done) => tone.addEventListener("ended", done));
  };
  return microphone.stream;
};

export {};
