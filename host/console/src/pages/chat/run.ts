import type { Conversation, Schemas } from "@tenon/client";

const IN_WORDS: Record<Schemas["RunStatus"], string> = {
  running: "Working",
  waiting: "Waiting",
  completed: "The reply is complete",
  failed: "The run failed",
  cancelled: "Stopped",
  interrupted: "Interrupted",
};

export function isUnderWay(run: Schemas["Run"] | null | undefined): boolean {
  return run?.status === "running" || run?.status === "waiting";
}

export function describeStatus(status: Schemas["RunStatus"]): string {
  return IN_WORDS[status];
}

export function describeRun({ run, approvals, question }: Conversation): string {
  if (approvals.length > 0) return "Waiting for approval";
  if (question) return "Waiting for an answer";
  return run ? describeStatus(run.status) : "";
}
