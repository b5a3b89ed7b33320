import type { UseQueryResult } from "@tanstack/react-query";
import type { Schemas } from "@tenon/client";
import { useWorkspaceQuery } from "#host";

/** The reader's personal project is the first. */
export function useProjects(): UseQueryResult<Schemas["Project"][]> {
  return useWorkspaceQuery(["chat", "projects"], async (workspace, signal) => {
    return (await workspace.request("GET", "/projects", { signal })).projects;
  });
}

/** Every list of threads is kept under this key. */
export function threadsKey(workspace: string): string[] {
  return ["workspace", workspace, "chat", "threads"];
}
