import { type PointerEvent, type ReactNode, useState } from "react";
import type { Tone } from "#ui";
import styles from "./chart.module.css";

export interface Bar {
  /** When it was. */
  label: string;
  value: number;
  /** A larger value, drawn faintly behind. */
  peak?: number;
  /** Its figures in words. */
  text: string;
}

interface ChartProps {
  title: string;
  /** The figure for the whole span, and a few words on it. */
  total: string;
  note: string;
  bars: Bar[];
  tone?: Tone;
}

/** Bars over time. A slider lies unseen over them, so keys and screen readers can read each one. */
export function Chart({ title, total, note, bars, tone = "accent" }: ChartProps): ReactNode {
  const [at, setAt] = useState<number>();
  const last = bars.length - 1;
  const picked = at === undefined ? undefined : bars[at];
  const spoken = picked ?? bars[last];
  const top = Math.max(...bars.map((bar) => bar.peak ?? bar.value));
  const height = (value = 0): string => (value > 0 ? `max(2px, ${(value / top) * 100}%)` : "0");
  const point = ({ clientX, currentTarget }: PointerEvent): void => {
    const { left, width } = currentTarget.getBoundingClientRect();
    setAt(Math.max(0, Math.min(last, Math.floor(((clientX - left) / width) * bars.length))));
  };
  return (
    <figure className={styles.chart} data-tone={tone}>
      <figcaption>
        <span>{title}</span>
        <strong>{total}</strong>
        <small>{picked ? picked.text : note}</small>
      </figcaption>
      <div className={styles.bars} onPointerMove={point} onPointerLeave={() => setAt(undefined)}>
        {[...bars.entries()].map(([index, bar]) => (
          <div key={index} data-picked={index === at || undefined}>
            <i style={{ height: height(bar.peak) }} />
            <b style={{ height: height(bar.value) }} />
          </div>
        ))}
        <input
          type="range"
          max={last}
          value={at ?? last}
          aria-label={`${title} over time`}
          aria-valuetext={`${spoken?.label}: ${spoken?.text}`}
          onChange={(event) => setAt(event.target.valueAsNumber)}
          onFocus={() => setAt(at ?? last)}
          onBlur={() => setAt(undefined)}
        />
      </div>
      <div className={styles.axis} aria-hidden>
        {picked ? (
          picked.label
        ) : (
          <>
            <span>{bars[0]?.label}</span>
            <span>now</span>
          </>
        )}
      </div>
    </figure>
  );
}
