import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { Badge, type Tone } from "#ui";

/** The outcomes that one can filter by. Any other is shown by its code. */
export const outcomes: Record<string, { label: string; tone: Tone }> = {
  ok: { label: "OK", tone: "success" },
  error: { label: "Error", tone: "danger" },
  trap: { label: "Crashed", tone: "danger" },
  timeout: { label: "Timed out", tone: "danger" },
  memory: { label: "Out of memory", tone: "danger" },
  invalid_arguments: { label: "Bad arguments", tone: "danger" },
  forbidden: { label: "Forbidden", tone: "warning" },
  approval_required: { label: "Needs approval", tone: "warning" },
  cancelled: { label: "Cancelled", tone: "neutral" },
};

export function Outcome({
  call: { outcome = "", denials = [] },
}: {
  call: Schemas["CallRecord"];
}): ReactNode {
  const { label, tone } = outcomes[outcome] ?? {
    label: outcome.replaceAll("_", " "),
    tone: "danger",
  };
  // A plugin that is denied something mostly passes that on as its own error.
  const isJustDenied = denials.length > 0 && ["error", "forbidden"].includes(outcome);
  return (
    <span className="row">
      {!isJustDenied && <Badge tone={tone}>{label}</Badge>}
      {denials.length > 0 && <Badge tone="warning">Denied</Badge>}
    </span>
  );
}
