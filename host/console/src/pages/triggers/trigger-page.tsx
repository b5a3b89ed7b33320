import type { Schemas } from "@tenon/client";
import { History } from "lucide-react";
import type { ReactNode } from "react";
import { useMe, useWorkspaceQuery } from "#host";
import {
  Badge,
  CodeBlock,
  Empty,
  Facts,
  JsonBlock,
  Link,
  Loaded,
  Page,
  Section,
  Table,
  Time,
  type Tone,
  useParam,
} from "#ui";
import { TriggerActions } from "./trigger-actions.tsx";
import { Cause, Target } from "./trigger-words.tsx";

const STATUSES: Record<Schemas["FiringStatus"], { label: string; tone: Tone }> = {
  pending: { label: "Pending", tone: "neutral" },
  running: { label: "Running", tone: "accent" },
  done: { label: "Done", tone: "success" },
  failed: { label: "Failed", tone: "danger" },
  skipped: { label: "Skipped", tone: "neutral" },
  unknown: { label: "Unknown", tone: "warning" },
};

export default function TriggerPage(): ReactNode {
  const name = useParam("name");
  const trigger = useWorkspaceQuery(
    ["triggers", name],
    (workspace, signal) => workspace.request("GET", "/triggers/{name}", { path: { name }, signal }),
    { refetchInterval: 30_000 },
  );
  return (
    <Page
      title={name}
      back={{ href: "/triggers", label: "Triggers" }}
      badges={trigger.data?.definition.paused && <Badge tone="warning">Paused</Badge>}
      actions={trigger.data && <TriggerActions trigger={trigger.data} />}
    >
      <Loaded query={trigger}>
        {(trigger) => (
          <>
            <Definition trigger={trigger} />
            <Firings trigger={trigger} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Definition({ trigger }: { trigger: Schemas["TriggerSummary"] }): ReactNode {
  const { definition, next, hook_url } = trigger;
  return (
    <Facts
      facts={{
        When: <Cause of={definition} />,
        Next: next && <Time at={next} exact />,
        "Webhook URL": hook_url && <CodeBlock code={hook_url} />,
        Then: <Target of={definition} />,
        Message: definition.message,
        Arguments: definition.arguments && <JsonBlock value={definition.arguments} />,
        "Runs as": trigger.created_by,
      }}
    />
  );
}

function Firings({
  trigger: { name, created_by },
}: {
  trigger: Schemas["TriggerSummary"];
}): ReactNode {
  // Its threads lie in its creator's project, which not even an admin may see.
  const isOwn = useMe().who === created_by;
  const history = useWorkspaceQuery(
    ["triggers", name, "history"],
    (workspace, signal) =>
      workspace.request("GET", "/triggers/{name}/history", { path: { name }, signal }),
    { refetchInterval: 2000 },
  );
  return (
    <Section title="History" description="The last 100 firings.">
      <Loaded query={history}>
        {({ firings }) => (
          <Table
            label="History"
            rows={firings}
            rowKey={({ id }) => id}
            empty={
              <Empty icon={History} title="It has not fired yet">
                Run it now to see what it does.
              </Empty>
            }
            columns={[
              { header: "Due", cell: ({ due_at }) => <Time at={due_at} exact /> },
              { header: "Cause", cell: ({ cause }) => cause },
              {
                header: "Status",
                cell: ({ status }) => (
                  <Badge tone={STATUSES[status].tone}>{STATUSES[status].label}</Badge>
                ),
              },
              {
                header: "Outcome",
                cell: ({ thread, detail }) =>
                  thread && isOwn ? <Link href={`/chat/${thread}`}>Open the thread</Link> : detail,
              },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
