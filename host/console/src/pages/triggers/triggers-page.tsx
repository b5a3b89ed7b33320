import type { Schemas } from "@tenon/client";
import { Zap } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspaceQuery } from "#host";
import { Badge, Empty, Link, Loaded, Page, Table, Time } from "#ui";
import { AddButton, Named, WhileAdding } from "../../manage/index.ts";
import { TriggerActions } from "./trigger-actions.tsx";
import { TriggerDialog } from "./trigger-dialog.tsx";
import { Cause, Target } from "./trigger-words.tsx";

export default function TriggersPage(): ReactNode {
  const triggers = useWorkspaceQuery(
    ["triggers"],
    (workspace, signal) => workspace.request("GET", "/triggers", { signal }),
    { refetchInterval: 30_000 },
  );
  return (
    <Page
      title="Triggers"
      description="A schedule, a webhook or an event starts an agent, calls a tool or sends a signed request."
      actions={<AddButton label="Add trigger" primary />}
    >
      <Loaded query={triggers}>
        {({ triggers }) => (
          <>
            <TriggerTable triggers={triggers} />
            <WhileAdding>{(close) => <TriggerDialog all={triggers} onClose={close} />}</WhileAdding>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function TriggerTable({ triggers }: { triggers: Schemas["TriggerSummary"][] }): ReactNode {
  return (
    <Table
      label="Triggers"
      rows={triggers}
      rowKey={({ name }) => name}
      empty={
        <Empty icon={Zap} title="No triggers yet" action={<AddButton label="Add a trigger" />}>
          Have an agent sum up each morning, or triage what a webhook brings.
        </Empty>
      }
      columns={[
        {
          header: "Name",
          cell: ({ name, definition }) => (
            <Named
              name={<Link href={`/triggers/${name}`}>{name}</Link>}
              badge={definition.paused && <Badge tone="warning">Paused</Badge>}
            />
          ),
        },
        { header: "When", cell: ({ definition }) => <Cause of={definition} /> },
        { header: "Then", cell: ({ definition }) => <Target of={definition} /> },
        { header: "Next", cell: ({ next }) => next && <Time at={next} /> },
        { header: "Runs as", cell: ({ created_by }) => created_by },
        {
          header: "Actions",
          kind: "actions",
          cell: (trigger) => <TriggerActions trigger={trigger} />,
        },
      ]}
    />
  );
}
