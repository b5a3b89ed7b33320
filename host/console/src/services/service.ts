import type { UseQueryResult } from "@tanstack/react-query";
import type { Schemas } from "@tenon/client";
import { type Rights, useWorkspaceQuery, type Workspace } from "#host";

/** An enabled service, as this person has it. */
export interface Service {
  name: string;
  /** Whether to offer a method. The grant, policy or their role may keep it from them. */
  offers: (method: string) => boolean;
  call: <T>(method: string, args?: Record<string, unknown>, signal?: AbortSignal) => Promise<T>;
  /** A path of its pages, which stays with this copy of the plugin. */
  href: (path: string) => string;
}

export interface OfService {
  service: Service;
}

export function useServices(): UseQueryResult<Schemas["ServiceSummary"][]> {
  return useWorkspaceQuery(["services"], (workspace, signal) => workspace.services({ signal }));
}

export function serviceOf(
  { name, plugin, methods }: Schemas["ServiceSummary"],
  workspace: Workspace,
  can: Rights,
): Service {
  // Whoever may call tools may call an agent's methods.
  const isAmong = { agent: can.use, member: can.use, admin: can.manage, device: false };
  return {
    name,
    offers: (method) =>
      methods.some((it) => it.name === method && it.callers.some((callers) => isAmong[callers])),
    call: async <T>(method: string, args?: Record<string, unknown>, signal?: AbortSignal) =>
      (await workspace.service(name).call<T>(method, args, { signal })).result,
    href: (path) => (name === plugin ? path : `${path}?service=${name}`),
  };
}

/** The result of a method that changes nothing. */
export function useMethod<T>(
  service: Service,
  method: string,
  args: Record<string, unknown> = {},
  refetchInterval?: number,
): UseQueryResult<T> {
  return useWorkspaceQuery(
    ["services", service.name, method, args],
    (_, signal) => service.call<T>(method, args, signal),
    { refetchInterval },
  );
}
