import type { ReactNode } from "react";
import { count, duration, money, Notice, plural } from "#ui";
import styles from "./chart.module.css";
import { Chart } from "./chart.tsx";
import { type Figures, ranges } from "./figures.ts";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dayAndClock = new Intl.DateTimeFormat(undefined, {
  weekday: "short",
  hour: "numeric",
  minute: "2-digit",
});
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const formats = { "1h": clock, "24h": dayAndClock, "7d": dayAndClock, "30d": day };

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const time = (microseconds: number): string => duration(microseconds / 1000);

export function percent(part: number, whole: number): string {
  return (part / (whole || 1)).toLocaleString("en", {
    style: "percent",
    maximumSignificantDigits: 2,
  });
}

export function Charts({ figures: { range, activity, spend } }: { figures: Figures }): ReactNode {
  const steps = activity.steps.map((step) => ({
    ...step,
    label: formats[range].format(new Date(step.at)),
  }));
  const calls = sum(steps.map((step) => step.calls));
  const failed = sum(steps.map((step) => step.failed));
  // Medians do not add up, so the headline is that of the last step with a call.
  const latest = steps.findLast((step) => step.calls > 0);
  return (
    <>
      <div className={styles.charts}>
        <Chart
          title="Calls"
          total={count(calls)}
          note={`in ${ranges[range].words}`}
          bars={steps.map(({ label, calls }) => ({
            label,
            value: calls,
            text: plural(calls, "call"),
          }))}
        />
        <Chart
          title="Errors"
          tone="danger"
          total={count(failed)}
          note={`${percent(failed, calls)} of calls`}
          bars={steps.map(({ label, calls, failed }) => ({
            label,
            value: failed,
            text: `${count(failed)} of ${plural(calls, "call")}`,
          }))}
        />
        <Chart
          title="Median latency"
          total={latest ? time(latest.median_us) : "–"}
          note={latest ? `latest; p95 ${time(latest.p95_us)}` : "no calls"}
          bars={steps.map(({ label, calls, median_us, p95_us }) => ({
            label,
            value: median_us,
            peak: p95_us,
            text: calls ? `${time(median_us)}; p95 ${time(p95_us)}` : "no calls",
          }))}
        />
        <Chart
          title="Spend on models"
          total={money(sum(spend.map((it) => it.cost)))}
          note={`in the last ${spend.length} days`}
          bars={spend.map((it) => ({
            label: day.format(new Date(it.day)),
            value: it.cost,
            text: `${money(it.cost)} for ${plural(it.requests, "request")}`,
          }))}
        />
      </div>
      {!activity.complete && (
        <Notice>There were too many calls to count, so these figures cover only the newest.</Notice>
      )}
    </>
  );
}
