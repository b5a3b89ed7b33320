import type { UseQueryResult } from "@tanstack/react-query";
import type { Schemas } from "@tenon/client";
import { useHostQuery, useWorkspaceQuery } from "#host";

/** The built-in plugin of which each remote MCP server is a copy. */
export const MCP = "mcp";

export function useEnabled(): UseQueryResult<{ plugins: Schemas["Enabled"][] }> {
  return useWorkspaceQuery(["plugins"], (workspace, signal) =>
    workspace.request("GET", "/plugins", { signal }),
  );
}

export function useTools(): UseQueryResult<{ tools: Schemas["ToolSpec"][] }> {
  return useWorkspaceQuery(["tools"], (workspace, signal) =>
    workspace.request("GET", "/tools", { signal }),
  );
}

export function usePlugin(plugin: string): UseQueryResult<Schemas["PluginDetails"]> {
  return useHostQuery(
    ["plugins", plugin],
    (tenon, signal) => tenon.request("GET", "/v1/plugins/{plugin}", { path: { plugin }, signal }),
    // A canary's counts move, and the host may withdraw it.
    { refetchInterval: ({ state }) => (state.data?.canary ? 3000 : false) },
  );
}

export type Kind = "tools" | "driver" | "provider" | "workflow";

export function kindOf({ contracts, tools, driver }: Schemas["PluginDetails"]): Kind {
  if (driver) return "driver";
  const exports = (name: string): boolean =>
    contracts.some((it) => it.startsWith(`tenon:${name}/`));
  if (tools.length > 0 || exports("tool")) return "tools";
  return exports("workflow") ? "workflow" : exports("provider") ? "provider" : "tools";
}

/** Providers and workflows are named by models and agents, and are never enabled. */
export function takesGrant(plugin: Schemas["PluginDetails"]): boolean {
  return ["tools", "driver"].includes(kindOf(plugin));
}

export type Listed = Schemas["PluginSummary"] & { kind: Kind };

const BUILT_IN_WORKFLOWS = ["chat", "plan"];

export function useInstalled(): UseQueryResult<Listed[]> {
  return useHostQuery(["plugins-by-kind"], async (tenon, signal) => {
    const { plugins } = await tenon.request("GET", "/v1/plugins", { signal });
    const kind = async (it: Schemas["PluginSummary"]): Promise<Kind> => {
      if (it.driver) return "driver";
      if (it.tool_count) return "tools";
      if (it.services.length > 0) return "provider";
      // To inspect a built-in plugin would make the host compile it.
      if (it.built_in) return BUILT_IN_WORKFLOWS.includes(it.name) ? "workflow" : "tools";
      const path = { plugin: it.name };
      return kindOf(await tenon.request("GET", "/v1/plugins/{plugin}", { path, signal }));
    };
    return Promise.all(plugins.map(async (plugin) => ({ ...plugin, kind: await kind(plugin) })));
  });
}
