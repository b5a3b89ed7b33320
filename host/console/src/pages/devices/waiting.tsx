import type { Schemas } from "@tenon/client";
import { Hourglass } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useWorkspaceQuery } from "#host";
import { Button, Empty, Loaded, Muted, Table, Time } from "#ui";
import { Breakable, Named } from "../../manage/index.ts";
import { PairDialog } from "./pair-dialog.tsx";
import { POLLED } from "./presence.tsx";

export function Waiting(): ReactNode {
  const query = useWorkspaceQuery(
    ["pairings"],
    (workspace, signal) => workspace.request("GET", "/pairings", { signal }),
    POLLED,
  );
  // The dialog outlasts its row, which goes as soon as the device has joined or left.
  const [chosen, choose] = useState<Schemas["Pairing"]>();
  return (
    <>
      <Loaded query={query}>
        {({ pairings }) => (
          <Table
            label="Waiting devices"
            rows={pairings}
            rowKey={({ code }) => code}
            empty={
              <Empty icon={Hourglass} title="No device is waiting">
                One that shows a code is listed here for ten minutes, while it stays connected.
              </Empty>
            }
            columns={[
              {
                header: "Code",
                cell: ({ code }) => <Named name={<span className="mono">{code}</span>} />,
              },
              { header: "Calls itself", cell: ({ name }) => name ?? <Muted>Nothing</Muted> },
              {
                header: "Key",
                hideOnPhone: true,
                cell: ({ key }) => (
                  <Breakable>
                    <span className="mono">{key}</span>
                  </Breakable>
                ),
              },
              { header: "Expires", cell: ({ expires_at }) => <Time at={expires_at} /> },
              {
                header: "Actions",
                kind: "actions",
                cell: (pairing) => (
                  <Button small aria-label={`Pair ${pairing.code}`} onPress={() => choose(pairing)}>
                    Pair
                  </Button>
                ),
              },
            ]}
          />
        )}
      </Loaded>
      {chosen && <PairDialog waiting={chosen} onClose={() => choose(undefined)} />}
    </>
  );
}
