import fc from "fast-check";

/** `SEED=n npm test` tries other cases. */
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1), numRuns: 300 });

export { fc };

export const anyText = fc.string({ unit: "binary" });

/** `items`, cut at each of `places`, which wrap around. */
export function cut<T extends { length: number; slice(start: number, end?: number): T }>(
  items: T,
  places: number[],
): T[] {
  const starts = [0, ...places.map((place) => place % (items.length + 1))].sort((a, b) => a - b);
  return starts.map((start, index) => items.slice(start, starts[index + 1]));
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}
