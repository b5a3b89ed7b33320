// A trigger as its form holds it, and the way back.

import type { Schemas } from "@tenon/client";
import { filled } from "../../manage/index.ts";

export interface TriggerDraft {
  name: string;
  cause: "cron" | "at" | "webhook" | "event";
  cron: string;
  at: string;
  zone: string;
  skipMissed: boolean;
  event: string;
  target: "agent" | "tool" | "url";
  agent: string;
  message: string;
  project: string;
  tool: string;
  /** JSON. */
  arguments: string;
  url: string;
  paused: boolean;
}

export function toDraft(name: string, trigger: Schemas["Trigger"]): TriggerDraft {
  return {
    name,
    cause: (["at", "webhook", "event"] as const).find((key) => trigger[key]) ?? "cron",
    cron: trigger.cron ?? "",
    at: trigger.at ?? "",
    zone: trigger.zone ?? "UTC",
    skipMissed: trigger.skip_missed ?? false,
    event: trigger.event ?? "",
    target: (["tool", "url"] as const).find((key) => trigger[key]) ?? "agent",
    agent: trigger.agent ?? "",
    message: trigger.message ?? "",
    project: trigger.project ?? "",
    tool: trigger.tool ?? "",
    arguments: JSON.stringify(trigger.arguments ?? {}, null, 2),
    url: trigger.url ?? "",
    paused: trigger.paused ?? false,
  };
}

export function toTrigger(draft: TriggerDraft): Schemas["Trigger"] {
  return { ...cause(draft), ...target(draft), paused: draft.paused };
}

function cause(draft: TriggerDraft): Schemas["Trigger"] {
  if (draft.cause === "webhook") return { webhook: true };
  if (draft.cause === "event") return { event: draft.event.trim() };
  return {
    [draft.cause]: draft[draft.cause].trim(),
    zone: draft.zone,
    skip_missed: draft.skipMissed,
  };
}

function target(draft: TriggerDraft): Schemas["Trigger"] {
  if (draft.target === "url") return { url: draft.url.trim() };
  if (draft.target === "tool")
    return { tool: draft.tool, arguments: readArguments(draft.arguments) };
  return { agent: draft.agent, message: filled(draft.message), project: filled(draft.project) };
}

function readArguments(text: string): Schemas["Trigger"]["arguments"] {
  try {
    // The host says so if it is no object.
    return JSON.parse(filled(text) ?? "{}") as Schemas["Trigger"]["arguments"];
  } catch (cause) {
    throw new Error(`the arguments are not JSON: ${(cause as Error).message}`, { cause });
  }
}
