import fc from "fast-check";
import { expect, test } from "vitest";
import { scaleOf, stretchesOf } from "./plot.ts";

test("a scale takes in any values, with a few marks that differ", () => {
  const value = fc.oneof(fc.integer(), fc.double({ min: -1e100, max: 1e100, noNaN: true }));
  const holds = (one: number, other: number): void => {
    const [min, max] = [Math.min(one, other), Math.max(one, other)];
    const { low, high, marks } = scaleOf(min, max);
    const slack = (high - low) / 1000;
    expect(low - slack <= min && max <= high + slack && low < high).toBe(true);
    expect(new Set(marks).size).toBe(marks.length);
    expect(marks.length).toBeLessThanOrEqual(7);
  };
  fc.assert(fc.property(value, value, holds), { seed: 1, numRuns: 1000 });
  fc.assert(
    fc.property(value, (only) => holds(only, only)),
    { seed: 1 },
  );
  expect(scaleOf(12, 87).marks).toEqual([0, 20, 40, 60, 80, 100]);
});

function lengths(moments: number[], count: number): number[] {
  const windows = moments.map((at) => ({ at, count, mean: 0, min: 0, max: 0 }));
  return stretchesOf({ from: 0, to: 100, step: 1, windows }).map((it) => it.length);
}

test("a line breaks where a device was silent, and not between the reports of a slow one", () => {
  expect(lengths([0, 1, 2, 4, 5, 6], 10)).toEqual([3, 3]);
  expect(lengths([0, 5, 10, 16, 20, 50, 55], 1)).toEqual([5, 2]);
  expect(lengths([0, 90], 1)).toEqual([1, 1]);
  expect(lengths([], 1)).toEqual([]);
});
