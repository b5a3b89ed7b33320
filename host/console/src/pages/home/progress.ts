import type { UseQueryResult } from "@tanstack/react-query";
import type { Schemas } from "@tenon/client";
import { useRights, useWorkspaceQuery } from "#host";

const RECENT_THREADS = 6;

/** How far this person has come in this workspace. It is read from the host, so the CLI counts too. */
export interface Progress {
  tools: string[];
  hasCalled: boolean;
  hasModel: boolean;
  threads: Schemas["Thread"][];
}

export function useProgress(): UseQueryResult<Progress> {
  const can = useRights();
  return useWorkspaceQuery(
    ["home", can.role],
    async (workspace, signal) => {
      const [tools, calls, { models }, recent] = await Promise.all([
        workspace.tools.list({ signal }),
        workspace.request("GET", "/calls", { query: { outcome: "ok", limit: 1 }, signal }),
        workspace.request("GET", "/models", { signal }),
        can.use
          ? workspace.request("GET", "/threads", { query: { limit: RECENT_THREADS }, signal })
          : undefined,
      ]);
      return {
        tools: tools.map((tool) => tool.name),
        hasCalled: calls.entries.length > 0,
        hasModel: models.length > 0,
        threads: recent?.threads ?? [],
      };
    },
    { staleTime: 0 },
  );
}
