import type { Schemas } from "@tenon/client";
import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { CodeBlock, Link } from "#ui";
import { Remedy } from "../../plugins/grant/remedy.tsx";
import { Card } from "./card.tsx";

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
    <Card
      icon={KeyRound}
      tone="accent"
      title={
        <strong>
          The builder proposes a grant
          {plugin && (
            <>
              {" for "}
              <Link href={`/plugins/${plugin}`}>{plugin}</Link>
            </>
          )}
        </strong>
      }
    >
      <p>{reason}</p>
      {plugin && grant && <Remedy plugin={plugin} grant={grant} />}
      <CodeBlock label="As a command, for an admin" code={command} />
    </Card>
  );
}
