import {
  QueryClient,
  type UseQueryOptions,
  type UseQueryResult,
  useQuery,
} from "@tanstack/react-query";
import type { Tenon } from "@tenon/client";
import { tenon } from "./client.ts";
import { useWorkspace, type Workspace } from "./scope.ts";

export const queryClient = new QueryClient({
  defaultOptions: {
    // The SDK retries what is safe to retry, and a host on loopback answers when the browser is offline.
    queries: { retry: false, networkMode: "always", staleTime: 2000 },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

type Options<T> = Omit<UseQueryOptions<T>, "queryKey" | "queryFn">;

/** Reads again all that is on screen. One change often shows in many places, and reads are cheap. */
export function refresh(): Promise<void> {
  return queryClient.invalidateQueries();
}

export function useHostQuery<T>(
  key: readonly unknown[],
  read: (tenon: Tenon, signal: AbortSignal) => Promise<T>,
  options?: Options<T>,
): UseQueryResult<T> {
  return useQuery({
    queryKey: ["host", ...key],
    queryFn: ({ signal }) => read(tenon, signal),
    ...options,
  });
}

export function useWorkspaceQuery<T>(
  key: readonly unknown[],
  read: (workspace: Workspace, signal: AbortSignal) => Promise<T>,
  options?: Options<T>,
): UseQueryResult<T> {
  const workspace = useWorkspace();
  return useQuery({
    queryKey: ["workspace", workspace.name, ...key],
    queryFn: ({ signal }) => read(workspace, signal),
    ...options,
  });
}
