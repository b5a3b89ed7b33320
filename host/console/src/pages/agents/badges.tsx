import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { Badge, plural } from "#ui";

export function AgentBadges({ agent }: { agent: Schemas["AgentSummary"] }): ReactNode {
  const { warnings, definition, latest, version } = agent;
  return (
    <>
      {warnings.length > 0 && <Badge tone="warning">{plural(warnings.length, "warning")}</Badge>}
      {definition.as_tool && <Badge>Also a tool</Badge>}
      {latest > version && <Badge>Version {latest} is not active</Badge>}
    </>
  );
}
