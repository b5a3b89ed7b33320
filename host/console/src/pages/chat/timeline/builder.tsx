/** What the built-in builder shows beside its words. */

import type { Schemas, ToolCall } from "@tenon/client";
import { Bot, KeyRound, MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { useRights } from "#host";
import { CodeBlock, Link, LinkButton, Row } from "#ui";
import { agentPath } from "../../agents/path.ts";
import { Remedy } from "../../plugins/grant/remedy.tsx";
import { Card } from "./card.tsx";
import { useThreadScope } from "./scope.ts";

export interface Proposal {
  reason: string;
  command: string;
  plugin?: string;
  /** Absent where it would be privileged. */
  grant?: Schemas["Grant"] | null;
}

export function ProposalCard({ proposal }: { proposal: Proposal }): ReactNode {
  const { reason, command, plugin, grant } = proposal;
  return (
    <Card icon={KeyRound} tone="accent" title={<strong>The builder proposes a grant</strong>}>
      <p>
        {plugin && (
          <>
            For <Link href={`/plugins/${plugin}`}>{plugin}</Link>:{" "}
          </>
        )}
        {reason}
      </p>
      {plugin && grant && <Remedy plugin={plugin} grant={grant} />}
      <CodeBlock label="As a command, for an admin" code={command} />
    </Card>
  );
}

/** Leads on from a `save-agent` that succeeded, whose arguments the host has thus checked. */
export function SavedAgent({ call }: { call: ToolCall }): ReactNode {
  const can = useRights();
  if (useThreadScope().thread.agent !== "builder") return null;
  // The host also takes a byte order mark, which `trim` removes.
  const { name } = JSON.parse(call.arguments.trim()) as { name: string };
  return (
    <Row>
      <LinkButton small icon={Bot} href={agentPath(name)}>
        Open {name}
      </LinkButton>
      {can.use && (
        <LinkButton small icon={MessageSquare} href={`/chat?agent=${name}`}>
          Try it
        </LinkButton>
      )}
    </Row>
  );
}
