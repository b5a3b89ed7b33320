import { Brain, Eraser } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspaceQuery } from "#host";
import {
  Button,
  DialogButton,
  Empty,
  Link,
  Loaded,
  Muted,
  Row,
  Section,
  Select,
  Table,
  Time,
  useAction,
  useSearchParam,
} from "#ui";
import { AddButton, Breakable, WhileAdding } from "../../manage/index.ts";
import { type OfService, useMethod } from "../../services/index.ts";
import { EraseDialog, FactDialog } from "./fact-dialogs.tsx";

interface Fact {
  id: string;
  text: string;
  /** Absent, all agents recall it. */
  agent: string | null;
  thread: string | null;
  noted_at: string;
}

export function OwnFacts({ service }: OfService): ReactNode {
  const [agent, setAgent] = useSearchParam("agent");
  const facts = useMethod<Fact[]>(service, "list");
  const defined = useWorkspaceQuery(["agent-names"], async (workspace, signal) =>
    (await workspace.agents({ signal })).map(({ name }) => name),
  );
  // A fact outlasts its agent.
  const noting = facts.data?.flatMap((fact) => fact.agent ?? []) ?? [];
  const agents = [...new Set([...(defined.data ?? []), ...noting])].sort();
  return (
    <Section
      title="Facts"
      description="Nobody else can list them, not even an admin."
      actions={
        <>
          <Select
            label="Recalled by"
            hideLabel
            options={[{ value: "", label: "Any agent" }, ...agents]}
            value={agent}
            onChange={setAgent}
          />
          {service.offers("erase") && Boolean(facts.data?.length) && (
            <DialogButton label="Erase all" icon={Eraser}>
              {(close) => <EraseDialog {...{ service, agent }} onClose={close} />}
            </DialogButton>
          )}
          {service.offers("remember") && <AddButton label="Add fact" primary />}
        </>
      }
    >
      <Loaded query={facts}>
        {(all) => (
          <FactTable
            service={service}
            facts={all.filter((fact) => !agent || (fact.agent ?? agent) === agent)}
          />
        )}
      </Loaded>
      {service.offers("remember") && (
        <WhileAdding>
          {(close) => <FactDialog {...{ service, agent, agents }} onClose={close} />}
        </WhileAdding>
      )}
    </Section>
  );
}

function FactTable({ service, facts }: OfService & { facts: Fact[] }): ReactNode {
  return (
    <Table
      label="Facts"
      rows={facts}
      rowKey={({ id }) => id}
      empty={
        <Empty icon={Brain} title="Nothing is remembered of you">
          An agent that has the memory's tools notes what you tell it of yourself.
        </Empty>
      }
      columns={[
        { header: "Fact", cell: ({ text }) => <Breakable>{text}</Breakable> },
        { header: "Recalled by", cell: ({ agent }) => agent ?? <Muted>Every agent</Muted> },
        {
          header: "Noted",
          cell: ({ noted_at, thread }) => (
            <Row>
              <Time at={noted_at} />
              {thread && <Link href={`/chat/${thread}`}>in a thread</Link>}
            </Row>
          ),
        },
        service.offers("forget") && {
          header: "Actions",
          kind: "actions",
          cell: (fact) => <Forget {...{ service, fact }} />,
        },
      ]}
    />
  );
}

function Forget({ service, fact: { id, text } }: OfService & { fact: Fact }): ReactNode {
  const forget = useAction(() => service.call("forget", { id }), "Forgotten");
  return (
    <Button
      small
      aria-label={`Forget: ${text}`}
      isPending={forget.isPending}
      onPress={() => forget.mutate()}
    >
      Forget
    </Button>
  );
}
