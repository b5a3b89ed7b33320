import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Schemas } from "@tenon/client";
import { useWorkspace } from "#host";

export interface CallFilter {
  name?: string;
  who?: string;
  host?: string;
  outcome?: string;
  denied?: boolean;
  /** Gives an older page, which does not change. */
  before?: number;
  limit: number;
}

export interface Calls {
  /** Newest first. */
  calls: Schemas["CallRecord"][];
  older: number | undefined;
  newer: number;
}

/** A page of calls. The newest page is kept up to date by asking only for what follows it. */
export function useCalls(filter: CallFilter, isLive: boolean): UseQueryResult<Calls> {
  const workspace = useWorkspace();
  const isNewest = filter.before === undefined;
  return useQuery({
    queryKey: ["workspace", workspace.name, "live-calls", filter],
    queryFn: async ({ client, queryKey, signal }): Promise<Calls> => {
      const read = async (after?: number): Promise<Calls> => {
        const page = await workspace.request("GET", "/calls", {
          query: { ...filter, after },
          signal,
        });
        return {
          calls: page.entries.toReversed(),
          older: page.older ?? undefined,
          newer: page.newer,
        };
      };
      const known = isNewest ? client.getQueryData<Calls>(queryKey) : undefined;
      if (!known) return read();
      const fresh = await read(known.newer);
      // A busy workspace has moved on by more than a page.
      if (fresh.calls.length === filter.limit) return read();
      const all = [...fresh.calls, ...known.calls];
      const calls = all.slice(0, filter.limit);
      return {
        calls,
        older: all.length > calls.length ? calls.at(-1)?.id : known.older,
        newer: fresh.newer,
      };
    },
    placeholderData: keepPreviousData,
    refetchInterval: isLive && isNewest && 1500,
    refetchOnWindowFocus: isLive,
  });
}
