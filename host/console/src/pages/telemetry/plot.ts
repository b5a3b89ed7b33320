// Where a chart's marks go, and where its line breaks.

import type { Range } from "./ranges.ts";
import type { Series, Summary } from "./readings.ts";

export interface Scale {
  low: number;
  high: number;
  marks: number[];
  /** The decimals that tell two values on it apart. */
  decimals: number;
}

/** Up to seven round marks that take in all from `min` to `max`. */
export function scaleOf(min: number, max: number): Scale {
  const size = Math.max(Math.abs(min), Math.abs(max));
  const isFlat = max - min <= Math.max(size * 1e-9, 1e-100);
  const room = isFlat ? Math.max(size / 10, 1) : 0;
  const rough = (max - min + 2 * room) / 5;
  const power = Math.floor(Math.log10(rough));
  const step = ([1, 2, 5].find((it) => it * 10 ** power >= rough) ?? 10) * 10 ** power;
  const [first, last] = [Math.floor((min - room) / step), Math.ceil((max + room) / step)];
  return {
    low: first * step,
    high: last * step,
    marks: Array.from({ length: last - first + 1 }, (_, nth) => (first + nth) * step),
    decimals: Math.min(Math.max(2 - power, 0), 20),
  };
}

/** Round moments of local time. */
export function timeMarks({ from, to }: Series, { advance }: Range): Date[] {
  const marks: Date[] = [];
  const mark = new Date(new Date(from).setHours(0, 0, 0, 0));
  for (; mark.getTime() < to; advance(mark)) if (mark.getTime() >= from) marks.push(new Date(mark));
  return marks;
}

/**
 * The stretches that one line joins. An empty window is a gap, unless the device reports so seldom that
 * most are empty: then a gap is a silence of over twice its usual one.
 */
export function stretchesOf({ windows, step }: Series): Summary[][] {
  const paces = windows
    .flatMap(({ at, count }, nth) => {
      const next = windows[nth + 1];
      return next ? (next.at - at) / count : [];
    })
    .sort((a, b) => a - b);
  // So few show no habit.
  const usual = paces.length < 4 ? 0 : (paces[(paces.length - 1) >> 1] ?? 0);
  const longest = Math.max(step, 2 * usual);
  const stretches: Summary[][] = [];
  let previous = -Infinity;
  for (const window of windows) {
    if (window.at - previous > longest) stretches.push([]);
    stretches.at(-1)?.push(window);
    previous = window.at;
  }
  return stretches;
}
