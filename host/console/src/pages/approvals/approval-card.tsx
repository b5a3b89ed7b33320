import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useMe, useRights, useWorkspace } from "#host";
import { Badge, Button, Card, CodeBlock, Link, Muted, Row, Time, useAction } from "#ui";
import { reveal } from "../chat/timeline/json-text.ts";

export function ApprovalCard({ approval }: { approval: Schemas["Approval"] }): ReactNode {
  const me = useMe();
  const can = useRights();
  const workspace = useWorkspace();
  const { id, tool, who, status, thread } = approval;
  const approve = useAction(() => workspace.approvals.approve(id), `${tool} is approved`);
  const deny = useAction(() => workspace.approvals.deny(id), `${tool} is denied`);
  return (
    <article aria-label={`${tool} for ${who}`}>
      <Card>
        <Row justify="between">
          <Row>
            <strong className="mono">{tool}</strong>
            {status === "approved" && (
              <Badge tone="success">Approved by {approval.decided_by}</Badge>
            )}
            {status === "denied" && <Badge tone="danger">Denied by {approval.decided_by}</Badge>}
          </Row>
          <Muted>
            {thread ? "An agent, for " : ""}
            {who}, <Time at={approval.asked_at} />
          </Muted>
        </Row>
        <CodeBlock
          full
          language="json"
          code={reveal(JSON.stringify(approval.arguments, null, 2))}
        />
        <Row justify="between">
          <Row>
            {can.manage && status !== "approved" && (
              <Button
                variant={status === "pending" ? "primary" : "secondary"}
                isPending={approve.isPending}
                onPress={() => approve.mutate()}
              >
                Approve
              </Button>
            )}
            {can.manage && status !== "denied" && (
              <Button isPending={deny.isPending} onPress={() => deny.mutate()}>
                Deny
              </Button>
            )}
            {thread && who === me.who && <Link href={`/chat/${thread}`}>Open the thread</Link>}
          </Row>
          <Muted>
            Expires <Time at={approval.expires_at} />
          </Muted>
        </Row>
      </Card>
    </article>
  );
}
