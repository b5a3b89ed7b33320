import { type EventOf, planSteps } from "@tenon/client";
import { ListChecks, StickyNote } from "lucide-react";
import type { ReactNode } from "react";
import { JsonBlock } from "#ui";
import { type Proposal, ProposalCard } from "./builder.tsx";
import { Card } from "./card.tsx";
import { Fold } from "./fold.tsx";
import { progressOf, Steps } from "./plan.tsx";
import { useThreadScope } from "./scope.ts";

/** Any workflow may write a note, so one of an unknown kind or shape is shown as its JSON. */
export function Note({ note: { id, kind, data } }: { note: EventOf<"note"> }): ReactNode {
  const { thread } = useThreadScope();
  const steps = kind === "plan" && planSteps(data);
  if (steps) {
    return (
      <Card icon={ListChecks} tone="neutral" title={<strong>{progressOf(steps)}</strong>}>
        <Steps steps={steps} />
      </Card>
    );
  }
  // The host writes the builder's proposals. Another agent's note of that kind could hold anything.
  if (kind === "proposal" && thread.agent === "builder") {
    return <ProposalCard proposal={data as Proposal} />;
  }
  return (
    <Fold name={id} icon={<StickyNote />} title="Note" hint={kind}>
      <JsonBlock value={data} />
    </Fold>
  );
}
