import { HardDriveDownload } from "lucide-react";
import type { ReactNode } from "react";
import {
  Badge,
  count,
  Empty,
  Loaded,
  Muted,
  Notice,
  plural,
  Section,
  Stack,
  size,
  Table,
  Time,
} from "#ui";
import { Breakable, Named } from "../../manage/index.ts";
import type { OfService } from "../../services/index.ts";
import { fallbacksOf, modelsOf, nameOf, type Release, useReleases } from "./release.ts";
import { ReleaseActions } from "./release-actions.tsx";

const STATUSES: Record<Release["status"], ReactNode> = {
  rolling: <Badge tone="success">Rolling</Badge>,
  paused: <Badge tone="warning">Paused</Badge>,
  halted: <Badge tone="danger">Halted</Badge>,
  rolled_back: <Badge>Rolled back</Badge>,
};

export function Releases({ service }: OfService): ReactNode {
  return (
    <Loaded query={useReleases(service)}>
      {(releases) => (
        <>
          {releases.length === 0 && (
            <Empty icon={HardDriveDownload} title="No releases yet">
              Publishing takes your signing key, so Publish gives you the command to run.
            </Empty>
          )}
          <Halts halted={releases.filter(({ status }) => status === "halted")} />
          {modelsOf(releases).map((model) => (
            <Section key={model} title={model}>
              <ReleaseTable
                {...{ service, model }}
                releases={releases.filter((it) => it.model === model)}
              />
            </Section>
          ))}
        </>
      )}
    </Loaded>
  );
}

function Halts({ halted }: { halted: Release[] }): ReactNode {
  if (halted.length === 0) return null;
  return (
    <Stack gap={2}>
      {halted.map((it) => (
        <Notice key={nameOf(it)} tone="danger" title={`${nameOf(it)} has halted`}>
          It has failed on {count(it.failed)} of {plural(it.installed + it.failed, "device")}, and
          is offered to no more. The Devices tab has their errors.
        </Notice>
      ))}
    </Stack>
  );
}

interface ReleaseTableProps extends OfService {
  model: string;
  releases: Release[];
}

function ReleaseTable({ service, model, releases }: ReleaseTableProps): ReactNode {
  return (
    <Table
      label={`Releases of ${model}`}
      rows={releases}
      rowKey={({ version }) => version}
      columns={[
        {
          header: "Version",
          cell: ({ version, status, notes }) => (
            <Named name={version} badge={STATUSES[status]}>
              {notes && <Breakable>{notes}</Breakable>}
            </Named>
          ),
        },
        {
          header: "Stage",
          cell: ({ rollback, percent, channel }) =>
            rollback ? <Muted>Back to {rollback.to}</Muted> : `${percent}% of ${channel}`,
        },
        { header: "Installed", kind: "number", cell: ({ installed }) => count(installed) },
        {
          header: "Failed",
          kind: "number",
          cell: ({ failed }) => (failed ? <Badge tone="danger">{count(failed)}</Badge> : 0),
        },
        { header: "Running", kind: "number", cell: ({ running }) => count(running) },
        { header: "Size", kind: "number", hideOnPhone: true, cell: (it) => size(it.size) },
        { header: "Published", hideOnPhone: true, cell: (it) => <Time at={it.published_at} /> },
        {
          header: "Actions",
          kind: "actions",
          cell: (release) => (
            <ReleaseActions {...{ service, release }} fallbacks={fallbacksOf(release, releases)} />
          ),
        },
      ]}
    />
  );
}
