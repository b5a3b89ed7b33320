import type { Schemas } from "@tenon/client";
import { CircleStop, Container, Globe, Play } from "lucide-react";
import type { ReactNode } from "react";
import { useMe, useRights, useWorkspace } from "#host";
import { Badge, Confirm, Empty, Link, Muted, plural, Row, Table, Time } from "#ui";
import { Named, RowMenu } from "../../manage/index.ts";
import { PreviewDialog } from "./preview-dialog.tsx";

type Lease = Schemas["Lease"];

interface LeaseTableProps {
  leases: Lease[];
  drivers: Schemas["SandboxDriver"][];
  onRun: (lease: Lease) => void;
}

export function LeaseTable({ leases, drivers, onRun }: LeaseTableProps): ReactNode {
  const can = useRights();
  const { who } = useMe();
  const hasPorts = ({ driver }: Lease): boolean =>
    drivers.some(({ name, traits }) => name === driver && traits.place !== "wasm");
  return (
    <Table
      label="Leases"
      rows={leases}
      rowKey={({ id }) => id}
      empty={
        <Empty icon={Container} title="No sandbox is leased">
          {can.use
            ? "One shows here when a tool such as shell needs it, or when you run a script."
            : "Members lease them by running code. Only an admin sees those of others."}
        </Empty>
      }
      columns={[
        {
          header: "Sandbox",
          cell: (lease) => (
            <Named name={lease.name ?? lease.id}>
              <Purpose lease={lease} isOwn={lease.owner === who} />
            </Named>
          ),
        },
        { header: "Driver", cell: ({ driver }) => driver },
        can.manage && { header: "Held by", cell: ({ owner, plugin }) => owner ?? plugin },
        { header: "State", cell: (lease) => <State lease={lease} /> },
        { header: "Leased", hideOnPhone: true, cell: (it) => <Time at={it.created_at} /> },
        { header: "Expires", cell: (it) => <Time at={it.expires_at} /> },
        can.use && {
          header: "Actions",
          kind: "actions",
          cell: (lease) => (
            <Actions
              lease={lease}
              isOwn={lease.owner === who}
              hasPorts={hasPorts(lease)}
              onRun={onRun}
            />
          ),
        },
      ]}
    />
  );
}

interface OfLease {
  lease: Lease;
  isOwn: boolean;
}

function Purpose({ lease: { id, name, thread, plugin }, isOwn }: OfLease): ReactNode {
  if (name) return id;
  if (plugin) return "A plugin's own";
  if (!thread) return "For tool calls and scripts";
  return isOwn ? <Link href={`/chat/${thread}`}>For a thread</Link> : "For a thread";
}

function State({ lease: { jobs, asleep, restarts } }: { lease: Lease }): ReactNode {
  return (
    <Row>
      {jobs > 0 ? (
        <Badge tone="accent">Running {plural(jobs, "job")}</Badge>
      ) : asleep ? (
        <Badge>Asleep</Badge>
      ) : (
        <Badge tone="success">Ready</Badge>
      )}
      {restarts > 0 && <Muted>{plural(restarts, "restart")}</Muted>}
    </Row>
  );
}

type ActionsProps = OfLease & Pick<LeaseTableProps, "onRun"> & { hasPorts: boolean };

/** An admin may stop anyone's sandbox, but enter only their own. */
function Actions({ lease, isOwn, hasPorts, onRun }: ActionsProps): ReactNode {
  const workspace = useWorkspace();
  const { id, fence } = lease;
  const name = lease.name ?? id;
  return (
    <RowMenu
      of={name}
      actions={[
        isOwn && { label: "Run a script", icon: Play, run: () => onRun(lease) },
        isOwn &&
          hasPorts && {
            label: "Preview a port",
            icon: Globe,
            dialog: (close) => <PreviewDialog lease={lease} onClose={close} />,
          },
        {
          label: "Stop",
          icon: CircleStop,
          danger: true,
          dialog: (close) => (
            <Confirm
              title={`Stop ${name}?`}
              submit="Stop"
              done="Sandbox stopped"
              onSubmit={() =>
                workspace.request("DELETE", "/sandboxes/{id}", { path: { id }, query: { fence } })
              }
              onClose={close}
            >
              <p>All that runs in it ends, and so do its previews. Only its folder stays.</p>
            </Confirm>
          ),
        },
      ]}
    />
  );
}
