import { keepPreviousData, type UseQueryResult } from "@tanstack/react-query";
import type { Schemas } from "@tenon/client";
import { useWorkspaceQuery } from "#host";

const HOUR = 3600;
const DAY = 24 * HOUR;

/** `step` is in seconds. Spend is kept by the day, so a short range shows a week of it. */
export const ranges = {
  "1h": { words: "the last hour", step: 120, steps: 30, spendDays: 7 },
  "24h": { words: "the last 24 hours", step: HOUR, steps: 24, spendDays: 7 },
  "7d": { words: "the last 7 days", step: 6 * HOUR, steps: 28, spendDays: 7 },
  "30d": { words: "the last 30 days", step: DAY, steps: 30, spendDays: 30 },
};

export type Range = keyof typeof ranges;

/** The start of the step that lies `back` steps before the present one. */
function stepStart(step: number, back: number): string {
  return new Date((Math.floor(Date.now() / 1000 / step) - back) * step * 1000).toISOString();
}

export interface Figures {
  range: Range;
  activity: Schemas["Activity"];
  /** For each day in UTC, also those with none. */
  spend: { day: string; cost: number; requests: number }[];
}

export function useFigures(range: Range): UseQueryResult<Figures> {
  return useWorkspaceQuery<Figures>(
    ["figures", range],
    async (workspace, signal) => {
      const { step, steps, spendDays } = ranges[range];
      const days = Array.from({ length: spendDays }, (_, at) => stepStart(DAY, spendDays - 1 - at));
      const [activity, { rows }] = await Promise.all([
        workspace.request("GET", "/activity", {
          query: { since: stepStart(step, steps - 1), step },
          signal,
        }),
        workspace.request("GET", "/usage", { query: { since: days[0], by: "day" }, signal }),
      ]);
      const spend = days.map((day) => {
        const row = rows.find((it) => it.day === day.slice(0, 10));
        return { day, cost: row?.cost ?? 0, requests: row?.requests ?? 0 };
      });
      return { range, activity, spend };
    },
    { placeholderData: keepPreviousData, refetchInterval: range === "1h" ? 5000 : 15_000 },
  );
}
