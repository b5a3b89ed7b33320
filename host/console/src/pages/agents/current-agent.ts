import type { UseQueryResult } from "@tanstack/react-query";
import type { Schemas } from "@tenon/client";
import { useMe, useRights, useWorkspaceQuery } from "#host";
import { useParam } from "#ui";
import { agentOfPath } from "./path.ts";

export interface CurrentAgent {
  name: string;
  query: UseQueryResult<Schemas["AgentSummary"]>;
  mayEdit: boolean;
}

/** The agent that the address names. */
export function useCurrentAgent(): CurrentAgent {
  const can = useRights();
  const { who } = useMe();
  const name = agentOfPath(useParam("name"));
  const query = useWorkspaceQuery(["agents", name], (workspace, signal) =>
    workspace.agent(name).get({ signal }),
  );
  const agent = query.data;
  const isOwn = can.use && agent?.created_by === who && !agent.definition.as_tool;
  // The built-in agent has no version, and nobody can change it.
  return { name, query, mayEdit: Boolean(agent?.version) && (can.manage || isOwn) };
}
