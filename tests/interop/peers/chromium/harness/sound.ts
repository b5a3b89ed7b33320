// Tones stand for sentences, since they can be told apart after Opus and after loss.

export interface Sound {
  rate: number;
  /** From -1 to 1. */
  samples: number[];
}

const WINDOW_S = 0.02;
const AUDIBLE = 0.02;

export function tone(pitch: number, seconds: number, rate = 24_000): Sound {
  const at = (index: number) => 0.3 * Math.sin((2 * Math.PI * pitch * index) / rate);
  return { rate, samples: Array.from({ length: seconds * rate }, (_, index) => at(index)) };
}

/** With quiet before and after. */
export function padded({ rate, samples }: Sound, seconds: number): Sound {
  const quiet = new Array(seconds * rate).fill(0);
  return { rate, samples: [...quiet, ...samples, ...quiet] };
}

/** Without the quiet at its ends. */
export function trimmed({ rate, samples }: Sound): Sound {
  const isAudible = (sample: number) => Math.abs(sample) > AUDIBLE;
  const [first, last] = [samples.findIndex(isAudible), samples.findLastIndex(isAudible)];
  return { rate, samples: samples.slice(first, last) };
}

/** The seconds for which most of the sound's power is at `pitch`. */
export function secondsOf(pitch: number, { rate, samples }: Sound): number {
  const [size, step] = [rate * WINDOW_S, (2 * Math.PI * pitch) / rate];
  let windows = 0;
  for (let start = 0; size > 0 && start + size <= samples.length; start += size) {
    let [real, imaginary, energy] = [0, 0, 0];
    for (let index = 0; index < size; index++) {
      const sample = samples[start + index];
      real += sample * Math.cos(step * index);
      imaginary += sample * Math.sin(step * index);
      energy += sample ** 2;
    }
    const share = (2 * (real ** 2 + imaginary ** 2)) / (size * energy);
    if (Math.sqrt(energy / size) > AUDIBLE && share > 0.5) windows++;
  }
  return windows * WINDOW_S;
}

export function toPcm({ samples }: Sound): Buffer<ArrayBuffer> {
  const scale = (sample: number) => Math.max(-1, Math.min(1, sample)) * 32_767;
  return Buffer.from(Int16Array.from(samples, scale).buffer);
}

export function fromPcm(pcm: Buffer, rate: number): Sound {
  const at = (index: number) => pcm.readInt16LE(2 * index) / 32_768;
  return { rate, samples: Array.from({ length: pcm.length >> 1 }, (_, index) => at(index)) };
}

export function toWav(sound: Sound): Buffer<ArrayBuffer> {
  const pcm = toPcm(sound);
  const words = (...numbers: number[]) => Buffer.from(Uint32Array.from(numbers).buffer);
  const halves = (...numbers: number[]) => Buffer.from(Uint16Array.from(numbers).buffer);
  const format = [words(16), halves(1, 1), words(sound.rate, 2 * sound.rate), halves(2, 16)];
  const data = [Buffer.from("data"), words(pcm.length), pcm];
  const start = [Buffer.from("RIFF"), words(36 + pcm.length), Buffer.from("WAVEfmt ")];
  return Buffer.concat([...start, ...format, ...data]);
}

/** For one channel of 16 bits. */
export function fromWav(wav: Buffer): Sound {
  return fromPcm(wav.subarray(wav.indexOf("data") + 8), wav.readUInt32LE(24));
}
