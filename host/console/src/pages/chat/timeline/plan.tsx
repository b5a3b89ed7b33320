import type { PlanStep } from "@tenon/client";
import {
  Circle,
  CircleCheck,
  CircleDot,
  CircleMinus,
  CircleX,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "#ui";
import styles from "./plan.module.css";

const LOOKS = new Map<string, [LucideIcon, Tone]>([
  ["in_progress", [CircleDot, "accent"]],
  ["done", [CircleCheck, "success"]],
  ["failed", [CircleX, "danger"]],
  ["skipped", [CircleMinus, "neutral"]],
]);

export function progressOf(steps: PlanStep[]): string {
  return `Plan: ${steps.filter(({ status }) => status === "done").length} of ${steps.length} done`;
}

export function Steps({ steps }: { steps: PlanStep[] }): ReactNode {
  return (
    <ol className={styles.steps}>
      {steps.map(({ title, status }, place) => {
        const [Icon, tone] = LOOKS.get(status) ?? [Circle, "neutral"];
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: its place is all that names it
          <li key={place} data-tone={tone}>
            <Icon role="img" aria-label={status.replaceAll("_", " ")} />
            {title}
          </li>
        );
      })}
    </ol>
  );
}
