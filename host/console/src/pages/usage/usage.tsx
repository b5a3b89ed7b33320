import type { Schemas } from "@tenon/client";
import { ChartColumn, Download } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspaceQuery } from "#host";
import {
  Button,
  count,
  download,
  Empty,
  Loaded,
  Muted,
  money,
  plural,
  Row,
  Section,
  Segments,
  Table,
  useAction,
  useSearchParam,
} from "#ui";
import { Named } from "../../manage/index.ts";

type UsageRow = Schemas["UsageRow"];

const GROUPS = [
  { value: "model", label: "Model" },
  { value: "person", label: "Person" },
  { value: "token", label: "Token" },
  { value: "day", label: "Day" },
] as const;

const PERIODS = [
  { value: "month", label: "This month" },
  { value: "last-month", label: "Last month" },
  { value: "year", label: "This year" },
] as const;

function daysOf(period: (typeof PERIODS)[number]["value"]): { since: string; until?: string } {
  const now = new Date();
  const month = now.getUTCMonth();
  const day = (month: number, day: number): string =>
    new Date(Date.UTC(now.getUTCFullYear(), month, day)).toISOString();
  if (period === "last-month") return { since: day(month - 1, 1), until: day(month, 0) };
  return { since: day(period === "year" ? 0 : month, 1) };
}

async function saveCsv(rows: UsageRow[], name: string): Promise<void> {
  const { default: csv } = await import("papaparse");
  download(csv.unparse(rows, { escapeFormulae: true }), name);
}

export function Usage(): ReactNode {
  const [by, setBy] = useSearchParam("by");
  const [during, setDuring] = useSearchParam("during");
  const group = GROUPS.find(({ value }) => value === by) ?? GROUPS[0];
  const period = (PERIODS.find(({ value }) => value === during) ?? PERIODS[0]).value;
  const usage = useWorkspaceQuery(["usage", period, group.value], (workspace, signal) =>
    workspace.request("GET", "/usage", { query: { ...daysOf(period), by: group.value }, signal }),
  );
  const rows = usage.data?.rows ?? [];
  const sum = (key: "cost" | "requests"): number => rows.reduce((all, row) => all + row[key], 0);
  const save = useAction(() => saveCsv(rows, `usage-by-${group.value}.csv`));
  return (
    <Section
      title="Usage"
      description={
        usage.data ? `${money(sum("cost"))} for ${plural(sum("requests"), "request")}` : "…"
      }
      actions={
        <Row>
          <Segments label="Period" options={PERIODS} value={period} onChange={setDuring} />
          <Segments label="Group by" options={GROUPS} value={group.value} onChange={setBy} />
          <Button icon={Download} isDisabled={rows.length === 0} onPress={() => save.mutate()}>
            CSV
          </Button>
        </Row>
      }
    >
      <Loaded query={usage}>
        {() => (
          <Table
            label="Usage"
            rows={rows}
            rowKey={(row) => row[group.value] ?? ""}
            empty={
              <Empty icon={ChartColumn} title="No model was asked in this period">
                Each request shows here, with its tokens and its cost.
              </Empty>
            }
            columns={[
              {
                header: group.label,
                cell: (row) => (
                  <Named name={row[group.value] ?? <Muted>None</Muted>}>
                    {row.estimated > 0 && `${plural(row.estimated, "request")} estimated`}
                  </Named>
                ),
              },
              { header: "Requests", kind: "number", cell: (row) => count(row.requests) },
              { header: "Failed", kind: "number", cell: (row) => count(row.failures) },
              { header: "Tokens in", kind: "number", cell: (row) => count(row.input_tokens) },
              {
                header: "From cache",
                kind: "number",
                hideOnPhone: true,
                cell: (row) => count(row.cache_read_tokens),
              },
              { header: "Tokens out", kind: "number", cell: (row) => count(row.output_tokens) },
              { header: "Cost", kind: "number", cell: (row) => money(row.cost) },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
