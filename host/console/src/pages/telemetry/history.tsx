import { ChartLine, ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useWorkspaceQuery } from "#host";
import {
  count,
  Empty,
  IconButton,
  Loaded,
  Row,
  Section,
  Segments,
  Select,
  Table,
  Time,
  useSearchParam,
} from "#ui";
import type { OfService } from "../../services/index.ts";
import { LineChart } from "./line-chart.tsx";
import { RANGES, spanOf, USUAL } from "./ranges.ts";
import { type Device, figure, POLL_MS, type Series, type Summary } from "./readings.ts";

interface Answer {
  windows: (Omit<Summary, "at"> & { at: string })[];
}

const iso = (at: number): string => new Date(at).toISOString();

export function History({ service, device }: OfService & { device: Device }): ReactNode {
  const [wantedMetric, setMetric] = useSearchParam("metric");
  const [wantedRange, setRange] = useSearchParam("range");
  const [back, setBack] = useState(0);
  const [view, setView] = useState<"Chart" | "Table">("Chart");
  const metrics = Object.entries(device.metrics).flatMap(([name, { value }]) =>
    typeof value === "string" ? [] : name,
  );
  const metric = [wantedMetric, "battery.percent"].find((it) => metrics.includes(it)) ?? metrics[0];
  const range = RANGES.find(({ label }) => label === wantedRange) ?? USUAL;
  const series = useWorkspaceQuery(
    ["services", service.name, "query", device.id, metric, range.label, back],
    async (_, signal): Promise<Series> => {
      const [{ from, to }, { step }] = [spanOf(range, back), range];
      const args = { device: device.id, metric, from: iso(from), to: iso(to), step: `${step}ms` };
      const { windows } = await service.call<Answer>("query", args, signal);
      return { from, to, step, windows: windows.map((it) => ({ ...it, at: Date.parse(it.at) })) };
    },
    { enabled: Boolean(metric), refetchInterval: back === 0 && POLL_MS },
  );
  if (!metric) return null;
  const isFlag = typeof device.metrics[metric]?.value === "boolean";
  return (
    <Section title="Over time" description={isFlag && "Yes counts as 1, and no as 0."}>
      <Row justify="between">
        <Select label="Metric" hideLabel options={metrics} value={metric} onChange={setMetric} />
        <Row>
          <Segments
            label="Range"
            options={RANGES.map(({ label }) => label)}
            value={range.label}
            onChange={(label) => {
              setRange(label);
              setBack(0);
            }}
          />
          <Row>
            <IconButton icon={ChevronLeft} label="Earlier" onPress={() => setBack(back + 1)} />
            <IconButton
              icon={ChevronRight}
              label="Later"
              isDisabled={back === 0}
              onPress={() => setBack(back - 1)}
            />
          </Row>
          <Segments label="View" options={["Chart", "Table"]} value={view} onChange={setView} />
        </Row>
      </Row>
      <Loaded query={series}>
        {(series) => {
          if (series.windows.length === 0) return <Silence {...series} />;
          if (view === "Table") return <Windows {...{ metric, series }} />;
          return <LineChart {...{ metric, range, series }} />;
        }}
      </Loaded>
    </Section>
  );
}

function Silence({ from, to }: Series): ReactNode {
  return (
    <Empty icon={ChartLine} title="No readings in this range">
      From <Time exact at={iso(from)} /> to <Time exact at={iso(to)} />.
    </Empty>
  );
}

function Windows({ metric, series }: { metric: string; series: Series }): ReactNode {
  return (
    <Table
      label={`${metric} over time`}
      rows={series.windows.toReversed()}
      rowKey={({ at }) => at}
      columns={[
        { header: "From", cell: ({ at }) => <Time exact at={iso(at)} /> },
        { header: "Mean", kind: "number", cell: ({ mean }) => figure(mean) },
        { header: "Least", kind: "number", cell: ({ min }) => figure(min) },
        { header: "Most", kind: "number", cell: ({ max }) => figure(max) },
        { header: "Readings", kind: "number", cell: (it) => count(it.count) },
      ]}
    />
  );
}
