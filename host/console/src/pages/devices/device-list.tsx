import type { Schemas } from "@tenon/client";
import { RadioReceiver } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useWorkspaceQuery } from "#host";
import { Badge, Empty, Link, Loaded, Muted, Pager, Stack, Table } from "#ui";
import { Breakable, Named } from "../../manage/index.ts";
import { DeviceActions } from "./device-actions.tsx";
import { POLLED, Presence } from "./presence.tsx";

const PAGE = 50;

/** One page at a time, so that polling costs the same however far one has gone. */
export function DeviceList(): ReactNode {
  const [trail, setTrail] = useState<string[]>([]);
  const after = trail.at(-1);
  const page = useWorkspaceQuery(
    ["devices", "+page", after],
    (workspace, signal) =>
      workspace.request("GET", "/devices", { query: { after, limit: PAGE }, signal }),
    POLLED,
  );
  const empty = after ? (
    <Empty icon={RadioReceiver} title="No more devices" />
  ) : (
    <Empty icon={RadioReceiver} title="No devices yet">
      Pair one by the code that it shows. To try it, run <code>tenon device simulate</code>.
    </Empty>
  );
  return (
    <Stack>
      <Loaded query={page}>
        {({ devices }) => <DeviceTable devices={devices} empty={empty} />}
      </Loaded>
      <Pager trail={trail} next={page.data?.next} onTurn={setTrail} />
    </Stack>
  );
}

interface DeviceTableProps {
  devices: Schemas["Device"][];
  empty: ReactNode;
}

function DeviceTable({ devices, empty }: DeviceTableProps): ReactNode {
  return (
    <Table
      label="Devices"
      rows={devices}
      rowKey={({ id }) => id}
      empty={empty}
      columns={[
        {
          header: "Name",
          cell: ({ id, name, owner, connection }) => (
            <Named
              name={<Link href={`/devices/${id}`}>{name}</Link>}
              badge={
                owner &&
                connection?.is_accepted === false &&
                connection.tools.length > 0 && <Badge tone="warning">Tools to accept</Badge>
              }
            />
          ),
        },
        { header: "Status", cell: (device) => <Presence of={device} /> },
        {
          header: "Owner",
          cell: ({ owner }) => (owner ? <Breakable>{owner}</Breakable> : <Muted>Nobody</Muted>),
        },
        { header: "Agent", cell: ({ agent }) => agent ?? <Muted>None</Muted> },
        { header: "Actions", kind: "actions", cell: (device) => <DeviceActions device={device} /> },
      ]}
    />
  );
}
