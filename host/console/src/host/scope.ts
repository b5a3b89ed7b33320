import type { Schemas, Tenon } from "@tenon/client";
import { createContext, use } from "react";

export type Workspace = ReturnType<Tenon["workspace"]>;

/** Who is looking, and at which workspace. */
export interface Scope {
  me: Schemas["Identity"];
  workspace: Workspace;
}

/** What to offer the person. The host decides each request for itself. */
export interface Rights {
  role: Schemas["Role"];
  /** A member or more: calls tools, chats, changes files and their own agents and triggers. */
  use: boolean;
  /** An admin or more: grants, secrets, models, policy, approvals, roles, and everyone's records. */
  manage: boolean;
  /** A host administrator: installs, privileged grants, quotas, workspaces and people. */
  manageHost: boolean;
}

export const ScopeContext = createContext<Scope | null>(null);

function useScope(): Scope {
  const scope = use(ScopeContext);
  if (!scope) throw new Error("this component belongs inside a workspace");
  return scope;
}

export function useMe(): Schemas["Identity"] {
  return useScope().me;
}

export function useWorkspace(): Workspace {
  return useScope().workspace;
}

export function useRights(): Rights {
  const { me, workspace } = useScope();
  const role = me.host_admin ? "admin" : (me.roles[workspace.name] ?? "viewer");
  return { role, use: role !== "viewer", manage: role === "admin", manageHost: me.host_admin };
}
