export interface PlanStep {
  title: string;
  /** The built-in workflow has `pending`, `in_progress`, `done`, `failed` and `skipped`. */
  status: string;
}

/** The steps in a `plan` note's data. Any workflow may write one, so its shape is checked. */
export function planSteps(data: unknown): PlanStep[] | undefined {
  const { steps } = Object(data) as { steps?: unknown };
  return Array.isArray(steps) && steps.every(isStep) ? steps : undefined;
}

function isStep(step: unknown): step is PlanStep {
  const { title, status } = Object(step) as Record<string, unknown>;
  return typeof title === "string" && typeof status === "string";
}
