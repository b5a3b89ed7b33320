import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { Muted } from "#ui";
import { Breakable } from "../../manage/index.ts";

export function Cause({ of: { cron, at, zone, event } }: { of: Schemas["Trigger"] }): ReactNode {
  if (event)
    return (
      <>
        On <code>{event}</code>
      </>
    );
  if (!cron && !at) return "On a webhook";
  return (
    <>
      {cron ? <code>{cron}</code> : `Once, at ${at?.replace("T", " ")}`}{" "}
      <Muted>{zone ?? "UTC"}</Muted>
    </>
  );
}

export function Target({ of: { agent, tool, url } }: { of: Schemas["Trigger"] }): ReactNode {
  const verb = agent ? "Starts" : tool ? "Calls" : "Posts to";
  return (
    <Breakable>
      {verb} <code>{agent ?? tool ?? url}</code>
    </Breakable>
  );
}
