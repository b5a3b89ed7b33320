import type { Schemas } from "@tenon/client";
import { ShieldQuestionMark } from "lucide-react";
import type { ReactNode } from "react";
import { useRights, useWorkspace } from "#host";
import { Button, CodeBlock, Row, Time, useAction } from "#ui";
import { Card } from "./card.tsx";
import { indented, reveal } from "./json-text.ts";

interface ApprovalProps {
  approval: Schemas["Approval"];
  /** The arguments as the model wrote them, for a number that is too large to have been parsed. */
  written?: string;
}

export function ApprovalCard({ approval, written }: ApprovalProps): ReactNode {
  const can = useRights();
  const { approvals } = useWorkspace();
  const approve = useAction(() => approvals.approve(approval.id));
  const deny = useAction(() => approvals.deny(approval.id));
  const parsed = JSON.stringify(approval.arguments);
  return (
    <Card
      icon={ShieldQuestionMark}
      tone="warning"
      isWaiting
      title={
        <strong>
          Allow <code>{approval.tool}</code> to run?
        </strong>
      }
    >
      <CodeBlock full language="json" code={reveal(indented(parsed) ?? written ?? parsed)} />
      <Row>
        {can.manage && (
          <>
            <Button
              variant="primary"
              isPending={approve.isPending}
              isDisabled={deny.isPending}
              onPress={() => approve.mutate()}
            >
              Approve
            </Button>
            <Button
              isPending={deny.isPending}
              isDisabled={approve.isPending}
              onPress={() => deny.mutate()}
            >
              Deny
            </Button>
          </>
        )}
        <small className="muted">
          {can.manage
            ? `It runs once, with exactly these arguments, as ${approval.who}.`
            : "An admin has to decide."}{" "}
          Expires <Time at={approval.expires_at} />.
        </small>
      </Row>
    </Card>
  );
}
