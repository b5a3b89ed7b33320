import type { Schemas } from "@tenon/client";
import { Pencil, Wallet } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspace, useWorkspaceQuery } from "#host";
import { Badge, Empty, Loaded, Meter, money, Section, Table } from "#ui";
import { AddButton, Named, RowMenu, removal, WhileAdding } from "../../manage/index.ts";
import { BudgetDialog } from "./budget-dialog.tsx";

function audience({ person, token, model }: Schemas["Budget"]): string {
  if (person) return person === "*" ? "Each person" : person;
  if (token) return token === "*" ? "Each token" : `The token ${token}`;
  return model ? `The model ${model}` : "The whole workspace";
}

export function Budgets(): ReactNode {
  const budgets = useWorkspaceQuery(["budgets"], (workspace, signal) =>
    workspace.request("GET", "/budgets", { signal }),
  );
  return (
    <Section
      title="Budgets"
      description="One that is for each person or token shows whoever has spent most."
      actions={<AddButton label="Add budget" primary />}
    >
      <Loaded query={budgets}>
        {({ budgets }) => (
          <>
            <BudgetTable budgets={budgets} />
            <WhileAdding>{(close) => <BudgetDialog all={budgets} onClose={close} />}</WhileAdding>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function BudgetTable({ budgets }: { budgets: Schemas["Spent"][] }): ReactNode {
  const workspace = useWorkspace();
  return (
    <Table
      label="Budgets"
      rows={budgets}
      rowKey={({ name }) => name}
      empty={
        <Empty icon={Wallet} title="No budgets">
          Without one, nothing limits what models may cost.
        </Empty>
      }
      columns={[
        {
          header: "Name",
          cell: ({ name, budget, spent }) => (
            <Named
              name={name}
              badge={
                spent >= budget.limit && (
                  <Badge tone={budget.warn ? "warning" : "danger"}>Reached</Badge>
                )
              }
            />
          ),
        },
        { header: "For", cell: ({ budget }) => audience(budget) },
        { header: "At the limit", cell: ({ budget }) => (budget.warn ? "Warns" : "Blocks") },
        {
          header: "Spent",
          cell: ({ name, budget: { limit, period }, spent }) => (
            <Meter
              label={`Spent of ${name}`}
              value={spent}
              max={limit}
              text={`${money(spent)} of ${money(limit)} ${period === "daily" ? "today" : "this month"}`}
            />
          ),
        },
        {
          header: "Actions",
          kind: "actions",
          cell: (row) => (
            <RowMenu
              of={row.name}
              actions={[
                {
                  label: "Edit",
                  icon: Pencil,
                  dialog: (close) => <BudgetDialog edited={row} all={budgets} onClose={close} />,
                },
                removal({
                  verb: "Remove",
                  name: row.name,
                  warning: "It no longer limits what is spent. The usage stays.",
                  remove: () =>
                    workspace.request("DELETE", "/budgets/{name}", { path: { name: row.name } }),
                }),
              ]}
            />
          ),
        },
      ]}
    />
  );
}
