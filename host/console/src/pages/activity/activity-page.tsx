import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useRights } from "#host";
import {
  count,
  duration,
  Empty,
  Link,
  Loaded,
  Muted,
  Page,
  Segments,
  Table,
  Tabs,
  useSearchParam,
} from "#ui";
import { Calls } from "./calls.tsx";
import { Charts, percent } from "./charts.tsx";
import { type Range, ranges, useFigures } from "./figures.ts";

const names = Object.keys(ranges) as Range[];

export default function ActivityPage(): ReactNode {
  const can = useRights();
  const [asked, setRange] = useSearchParam("range");
  const range = names.find((name) => name === asked) ?? "24h";
  const figures = useFigures(range);
  return (
    <Page
      title="Activity"
      description={
        can.manage
          ? "Every call of a tool or a model in this workspace."
          : "Your own calls of tools and models in this workspace."
      }
      actions={
        <Segments label="Range of the charts" options={names} value={range} onChange={setRange} />
      }
    >
      <Loaded query={figures}>{(figures) => <Charts figures={figures} />}</Loaded>
      <Tabs
        label="Activity"
        tabs={[
          { id: "calls", label: "Live calls", content: <Calls /> },
          {
            id: "tools",
            label: "By tool",
            content: figures.data && <ByTool tools={figures.data.activity.tools} range={range} />,
          },
        ]}
      />
    </Page>
  );
}

function ByTool({ tools, range }: { tools: Schemas["ToolActivity"][]; range: Range }): ReactNode {
  return (
    <Table
      label="Calls by tool"
      rows={tools}
      rowKey={(it) => it.tool}
      empty={<Empty title={`No calls in ${ranges[range].words}`} />}
      columns={[
        {
          header: "Tool",
          cell: ({ tool }) => (
            <code>
              <Link href={`/activity?${new URLSearchParams({ name: tool, range })}`}>{tool}</Link>
            </code>
          ),
        },
        { header: "Calls", kind: "number", cell: (it) => count(it.calls) },
        {
          header: "Errors",
          kind: "number",
          cell: (it) => (
            <>
              {it.failed > 0 && <Muted>({percent(it.failed, it.calls)}) </Muted>}
              {count(it.failed)}
            </>
          ),
        },
        { header: "Median", kind: "number", cell: (it) => duration(it.median_us / 1000) },
        { header: "p95", kind: "number", cell: (it) => duration(it.p95_us / 1000) },
      ]}
    />
  );
}
