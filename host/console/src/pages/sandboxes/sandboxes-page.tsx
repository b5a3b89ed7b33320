import type { Schemas } from "@tenon/client";
import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRights, useWorkspaceQuery } from "#host";
import { Button, Link, Loaded, Page, Section } from "#ui";
import { DriverTable } from "./driver-table.tsx";
import { LeaseTable } from "./lease-table.tsx";
import { RunDialog } from "./run-dialog.tsx";

export default function SandboxesPage(): ReactNode {
  const can = useRights();
  // Held here, so that a script and its output outlast the row of a lease that ends.
  const [running, setRunning] = useState<{ lease?: Schemas["Lease"] }>();
  const sandboxes = useWorkspaceQuery(
    ["sandboxes"],
    (workspace, signal) => workspace.request("GET", "/sandboxes", { signal }),
    { refetchInterval: 3000 },
  );
  return (
    <Page
      title="Sandboxes"
      description="Where agents and people run code. A sandbox is leased at its first use, and its folder outlives it."
      actions={
        can.use &&
        Boolean(sandboxes.data?.drivers.length) && (
          <Button
            icon={Play}
            variant="primary"
            aria-haspopup="dialog"
            onPress={() => setRunning({})}
          >
            Run a script
          </Button>
        )
      }
    >
      <Loaded query={sandboxes}>
        {({ leases, drivers }) => (
          <>
            <Section title={can.manage ? "Leases" : "Your leases"}>
              <LeaseTable {...{ leases, drivers }} onRun={(lease) => setRunning({ lease })} />
            </Section>
            <Section
              title="Drivers"
              actions={drivers.length > 0 && <Link href="/plugins?tab=drivers">All drivers</Link>}
            >
              <DriverTable drivers={drivers} />
            </Section>
            {running && (
              <RunDialog {...running} drivers={drivers} onClose={() => setRunning(undefined)} />
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
