const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

export interface Range {
  label: string;
  length: number;
  step: number;
  /** Moves a date on to the axis's next mark, by the calendar, as clocks change. */
  advance: (mark: Date) => void;
}

const byMinutes = (by: number) => (mark: Date) => mark.setMinutes(mark.getMinutes() + by);
const byDays = (by: number) => (mark: Date) => mark.setDate(mark.getDate() + by);
const byQuarter = (mark: Date): number => mark.setMonth(mark.getMonth() + 3, 1);

export const USUAL: Range = {
  label: "24h",
  length: DAY,
  step: 10 * MINUTE,
  advance: byMinutes(360),
};

export const RANGES: Range[] = [
  { label: "1h", length: HOUR, step: MINUTE, advance: byMinutes(15) },
  { label: "6h", length: 6 * HOUR, step: 2 * MINUTE, advance: byMinutes(120) },
  USUAL,
  { label: "7d", length: 7 * DAY, step: HOUR, advance: byDays(2) },
  { label: "30d", length: 30 * DAY, step: 6 * HOUR, advance: byDays(7) },
  { label: "1y", length: 365 * DAY, step: DAY, advance: byQuarter },
];

/** Whole steps up to now, or that many lengths earlier. */
export function spanOf({ length, step }: Range, back: number): { from: number; to: number } {
  const to = Math.ceil(Date.now() / step) * step - back * length;
  return { from: to - length, to };
}
