import { type PointerEvent, type ReactNode, useState } from "react";
import { plural } from "#ui";
import styles from "./line-chart.module.css";
import { scaleOf, stretchesOf, timeMarks } from "./plot.ts";
import type { Range } from "./ranges.ts";
import { figure, type Series, type Summary } from "./readings.ts";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

interface LineChartProps {
  metric: string;
  range: Range;
  /** With at least one window. */
  series: Series;
}

/** The mean, in a band from the least to the most. A slider lies unseen over it, for keys and screen readers. */
export function LineChart({ metric, range, series }: LineChartProps): ReactNode {
  const { from, to, step, windows } = series;
  const [at, setAt] = useState<number>();
  const last = windows.length - 1;
  const picked = at === undefined ? undefined : windows[at];
  const whole = merged(windows);
  const { low, high, marks, decimals } = scaleOf(whole.min, whole.max);

  // Both are in percent, so that the labels can be HTML, which keeps its size at any width.
  const x = (time: number): number => ((time - from) / (to - from)) * 100;
  const y = (value: number): number => ((high - value) / (high - low)) * 100;
  const middle = (window: Summary): number => x(window.at + step / 2);
  const through = (stretch: Summary[], of: "mean" | "min" | "max"): string =>
    stretch.map((it) => `${middle(it).toFixed(2)},${y(it[of]).toFixed(2)}`).join(" ");

  const shown = (value: number): string => figure(value, decimals);
  const spread = ({ min, max, count }: Summary): string =>
    count === 1
      ? "one reading"
      : `the mean of ${plural(count, "reading")}, from ${shown(min)} to ${shown(max)}`;
  const spoken = picked ?? windows[last] ?? whole;
  const point = ({ clientX, currentTarget }: PointerEvent): void => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const distances = windows.map((it) => Math.abs(middle(it) - ((clientX - left) / width) * 100));
    setAt(distances.indexOf(Math.min(...distances)));
  };
  return (
    <figure className={styles.chart}>
      <figcaption>
        <span>{picked ? moment.format(picked.at) : moment.formatRange(from, to)}</span>
        <strong>{shown((picked ?? whole).mean)}</strong>
        <small>{spread(picked ?? whole)}</small>
      </figcaption>
      <div className={styles.values} aria-hidden>
        {marks.toReversed().map((mark) => (
          <span key={mark}>{shown(mark)}</span>
        ))}
      </div>
      <div
        className={styles.plot}
        onPointerDown={point}
        onPointerMove={point}
        onPointerLeave={({ pointerType }) => pointerType === "touch" || setAt(undefined)}
      >
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <path className={styles.grid} d={marks.map((it) => `M0,${y(it)}H100`).join("")} />
          {stretchesOf(series).map((stretch) => (
            <g key={stretch[0]?.at}>
              <path
                className={styles.band}
                d={`M${through(stretch, "max")} ${through(stretch.toReversed(), "min")}Z`}
              />
              <path
                className={stretch.length > 1 ? styles.line : styles.dot}
                d={`M${through(stretch, "mean")}h0`}
              />
            </g>
          ))}
          {picked && (
            <>
              <path className={styles.cursor} d={`M${middle(picked)},0V100`} />
              <path className={styles.dot} d={`M${through([picked], "mean")}h0`} />
            </>
          )}
        </svg>
        <input
          type="range"
          max={last}
          value={at ?? last}
          aria-label={`${metric} over time`}
          aria-valuetext={`${moment.format(spoken.at)}: ${shown(spoken.mean)}, ${spread(spoken)}`}
          onChange={(event) => setAt(event.target.valueAsNumber)}
          onFocus={() => setAt(at ?? last)}
          onBlur={() => setAt(undefined)}
        />
      </div>
      <div className={styles.times} aria-hidden>
        {timeMarks(series, range).map((mark) => (
          <span key={mark.getTime()} style={{ left: `${x(mark.getTime())}%` }}>
            {(mark.getHours() || mark.getMinutes() ? clock : day).format(mark)}
          </span>
        ))}
      </div>
    </figure>
  );
}

function merged(windows: Summary[]): Summary {
  return windows.reduce((all, { count, mean, min, max }) => ({
    at: all.at,
    count: all.count + count,
    mean: (all.mean * all.count + mean * count) / (all.count + count),
    min: Math.min(all.min, min),
    max: Math.max(all.max, max),
  }));
}
