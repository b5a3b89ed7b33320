import { type ReactNode, useSyncExternalStore } from "react";

const TICK = 10_000;
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const relative = new Intl.RelativeTimeFormat("en", { style: "short" });
const date = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const dateAndTime = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "medium",
});

function fromNow(at: Date): string {
  const ahead = at.getTime() - Date.now();
  const distance = Math.abs(ahead);
  if (distance < MINUTE) return ahead > TICK ? "in a moment" : "just now";
  if (distance < HOUR) return relative.format(Math.round(ahead / MINUTE), "minute");
  if (distance < DAY) return relative.format(Math.round(ahead / HOUR), "hour");
  if (distance < 14 * DAY) return relative.format(Math.round(ahead / DAY), "day");
  return date.format(at);
}

function onTick(listener: () => void): () => void {
  const timer = setInterval(listener, TICK);
  return () => clearInterval(timer);
}

/** "5 min. ago" or "in 2 days", kept up to date, with the exact time as its tooltip. */
export function Time({ at, exact }: { at: string; exact?: boolean }): ReactNode {
  const when = new Date(at);
  const words = useSyncExternalStore(onTick, () => fromNow(when));
  const full = dateAndTime.format(when);
  return (
    <time dateTime={at} title={full}>
      {exact ? full : words}
    </time>
  );
}
