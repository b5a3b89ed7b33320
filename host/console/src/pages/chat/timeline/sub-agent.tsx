import type { EventOf, ToolCall } from "@tenon/client";
import { GitBranch, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspaceQuery } from "#host";
import { Badge, LinkButton, Row } from "#ui";
import { useThreadLinks } from "../threads/links.ts";
import { ApprovalCard } from "./approval.tsx";
import { Fold } from "./fold.tsx";
import { Markdown } from "./markdown.tsx";
import styles from "./rows.module.css";

const POLL_MS = 2000;

interface SubAgentProps {
  name: string;
  started: EventOf<"sub_agent">;
  call: ToolCall;
}

export function SubAgent({ name, started, call: { result } }: SubAgentProps): ReactNode {
  const linkTo = useThreadLinks();
  return (
    <>
      <Fold
        name={name}
        icon={result ? <GitBranch /> : <LoaderCircle className="spin" />}
        title="Sub-agent"
        hint={started.task}
        status={result && result.status !== "ok" && <Badge tone="warning">Did not finish</Badge>}
      >
        <p className={styles.reasoning}>{started.task}</p>
        {result && <Markdown text={result.text} />}
        <Row>
          <LinkButton small href={linkTo(started.thread)}>
            Open its thread
          </LinkButton>
        </Row>
      </Fold>
      {!result && <ItsApprovals thread={started.thread} />}
    </>
  );
}

/** These are asked for, since a stream for each sub-agent would use up the browser's connections. */
function ItsApprovals({ thread }: { thread: string }): ReactNode {
  const { data } = useWorkspaceQuery(
    ["chat", "approvals"],
    (workspace, signal) => workspace.approvals.list({ signal }),
    { refetchInterval: POLL_MS },
  );
  return data
    ?.filter((approval) => approval.thread === thread && approval.status === "pending")
    .map((approval) => <ApprovalCard key={approval.id} approval={approval} />);
}
