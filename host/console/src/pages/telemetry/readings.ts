// What the methods of the `telemetry` service give.

/** A reading brings no event unless it raises or clears an alert. */
export const POLL_MS = 30_000;

export type Measure = number | boolean | string;

export interface Device {
  id: string;
  name: string;
  reported_at: string;
  metrics: Record<string, { at: string; value: Measure }>;
  /** Since when each is raised. */
  alerts: Record<string, string>;
}

/** The readings of one step, from `at` in milliseconds. */
export interface Summary {
  at: number;
  count: number;
  mean: number;
  min: number;
  max: number;
}

/** A metric over time. A step with no reading has no window. */
export interface Series {
  from: number;
  to: number;
  step: number;
  windows: Summary[];
}

/** A device may send a number of any size. */
export function figure(value: number, maximumFractionDigits = 6): string {
  const size = Math.abs(value);
  const isExtreme = size >= 1e15 || (size > 0 && size < 1e-4);
  return value.toLocaleString(
    "en",
    isExtreme ? { notation: "scientific" } : { maximumFractionDigits },
  );
}
