import { useWorkspaceQuery } from "#host";

export function usePendingApprovals(): number {
  const { data } = useWorkspaceQuery(
    ["pending-approvals"],
    async (workspace, signal) =>
      (await workspace.approvals.list({ signal })).filter((it) => it.status === "pending").length,
    { refetchInterval: 5000 },
  );
  return data ?? 0;
}
