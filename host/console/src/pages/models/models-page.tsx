import type { Schemas } from "@tenon/client";
import { Cpu, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { useRights, useWorkspace, useWorkspaceQuery } from "#host";
import {
  Badge,
  DialogButton,
  Empty,
  Loaded,
  Muted,
  money,
  Page,
  Sentence,
  Table,
  urlOf,
} from "#ui";
import {
  AddButton,
  Breakable,
  Named,
  Names,
  RowMenu,
  removal,
  WhileAdding,
} from "../../manage/index.ts";
import { ModelDialog } from "./model-dialog.tsx";
import { TestDialog } from "./test-dialog.tsx";

type Model = Schemas["ModelSummary"];

export default function ModelsPage(): ReactNode {
  const can = useRights();
  const models = useWorkspaceQuery(["models"], (workspace, signal) =>
    workspace.request("GET", "/models", { signal }),
  );
  return (
    <Page
      title="Models"
      description="This workspace's names for vendors' models. Agents and OpenAI clients ask for them by name."
      actions={can.manage && <AddButton label="Add model" primary />}
    >
      <Loaded query={models}>
        {({ models }) => (
          <>
            <ModelTable models={models} />
            {can.manage && (
              <WhileAdding>{(close) => <ModelDialog all={models} onClose={close} />}</WhileAdding>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function ModelTable({ models }: { models: Model[] }): ReactNode {
  const can = useRights();
  return (
    <Table
      label="Models"
      rows={models}
      rowKey={({ name }) => name}
      empty={
        <Empty
          icon={Cpu}
          title="No models yet"
          action={can.manage && <AddButton label="Add a model" />}
        >
          An agent needs one: a vendor's with its key, or a server of your own.
        </Empty>
      }
      columns={[
        {
          header: "Name",
          cell: ({ name, problem }) => (
            <Named name={name} badge={problem && <Badge tone="danger">Unavailable</Badge>}>
              {problem && <Sentence text={problem} />}
            </Named>
          ),
        },
        {
          header: "Model",
          cell: ({ settings }) => (
            <Breakable>
              <span className="mono">{settings.model}</span>
            </Breakable>
          ),
        },
        {
          header: "Provider",
          cell: ({ settings }) => (
            <>
              {settings.provider} <Muted>{urlOf(settings.base_url)?.host}</Muted>
            </>
          ),
        },
        { header: "Key", cell: ({ settings }) => settings.secret ?? <Muted>None</Muted> },
        { header: "Fallbacks", cell: ({ settings }) => <Names names={settings.fallbacks ?? []} /> },
        {
          header: "1M in / out",
          kind: "number",
          cell: ({ settings: { prices } }) =>
            prices && `${money(prices.input ?? 0)} / ${money(prices.output ?? 0)}`,
        },
        can.use && {
          header: "Actions",
          kind: "actions",
          cell: (model) => <ModelActions model={model} all={models} />,
        },
      ]}
    />
  );
}

function ModelActions({ model, all }: { model: Model; all: Model[] }): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const { name } = model;
  return (
    <>
      <DialogButton label="Test" aria-label={`Test ${name}`} small>
        {(close) => <TestDialog model={model} onClose={close} />}
      </DialogButton>
      {can.manage && (
        <RowMenu
          of={name}
          actions={[
            {
              label: "Edit",
              icon: Pencil,
              dialog: (close) => <ModelDialog model={model} all={all} onClose={close} />,
            },
            removal({
              verb: "Remove",
              name,
              warning: "Its requests stop, and agents that have it fail. Its key and usage stay.",
              remove: () => workspace.request("DELETE", "/models/{name}", { path: { name } }),
            }),
          ]}
        />
      )}
    </>
  );
}
