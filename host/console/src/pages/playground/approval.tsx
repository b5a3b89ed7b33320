import type { ReactNode } from "react";
import { useRights, useWorkspace, useWorkspaceQuery } from "#host";
import { Button, JsonBlock, Loaded, Notice, Row, useAction } from "#ui";

/** A call that policy holds back. Once it is approved, the same call has to be made again. */
export function Approval({ id, again }: { id: string; again: () => void }): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const query = useWorkspaceQuery(
    ["approvals", id],
    (workspace, signal) => workspace.approvals.get(id, { signal }),
    {
      refetchInterval: ({ state }) => (state.error ? false : 2000),
    },
  );
  const approve = useAction(() => workspace.approvals.approve(id).then(again));
  const deny = useAction(() => workspace.approvals.deny(id));
  return (
    <Loaded query={query}>
      {(approval) => {
        if (approval.status === "denied")
          return <Notice tone="danger" title={`${approval.decided_by} denied this call`} />;
        if (approval.status === "approved") {
          return (
            <Notice
              tone="success"
              title={`${approval.decided_by} approved this call`}
              action={
                <Button small onPress={again}>
                  Run it now
                </Button>
              }
            />
          );
        }
        return (
          <>
            <Notice tone="warning" title="This call needs approval">
              {can.manage
                ? "It covers exactly these arguments, once."
                : "An admin has been asked. Their answer will show here."}
            </Notice>
            <JsonBlock label="Arguments" value={approval.arguments} />
            {can.manage && (
              <Row>
                <Button isPending={approve.isPending} onPress={() => approve.mutate()}>
                  Approve and run
                </Button>
                <Button isPending={deny.isPending} onPress={() => deny.mutate()}>
                  Deny
                </Button>
              </Row>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
