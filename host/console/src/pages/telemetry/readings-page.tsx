import { Gauge } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspaceQuery } from "#host";
import { LinkButton, Loaded, Notice, Section, Stack, Table, Time, useParam } from "#ui";
import { Breakable } from "../../manage/index.ts";
import { type OfService, ServicePage, useFollowed, useMethod } from "../../services/index.ts";
import { History } from "./history.tsx";
import { type Device, figure, type Measure, POLL_MS } from "./readings.ts";

export default function ReadingsPage(): ReactNode {
  const device = useParam("device");
  const { data: known } = useWorkspaceQuery(["devices", "+name", device], (workspace, signal) =>
    workspace.request("GET", "/devices/{device}", { path: { device }, signal }),
  );
  return (
    <ServicePage
      plugin="telemetry"
      icon={Gauge}
      title={known?.name ?? "Readings"}
      back={{ href: "/telemetry", label: "Telemetry" }}
      actions={() => known && <LinkButton href={`/devices/${known.id}`}>See the device</LinkButton>}
    >
      {(service) => <Readings key={device} service={service} of={device} />}
    </ServicePage>
  );
}

function Readings({ service, of }: OfService & { of: string }): ReactNode {
  useFollowed(service);
  return (
    <Loaded query={useMethod<Device>(service, "latest", { device: of }, POLL_MS)}>
      {(device) => (
        <>
          <Raised {...device} />
          <History {...{ service, device }} />
          <Section title="Latest values">
            <Table
              label="Latest values"
              rows={Object.entries(device.metrics)}
              rowKey={([metric]) => metric}
              columns={[
                { header: "Metric", cell: ([metric]) => <Breakable>{metric}</Breakable> },
                {
                  header: "Value",
                  cell: ([, { value }]) => <Breakable>{inWords(value)}</Breakable>,
                },
                { header: "Measured", cell: ([, { at }]) => <Time at={at} /> },
              ]}
            />
          </Section>
        </>
      )}
    </Loaded>
  );
}

function Raised({ alerts }: Device): ReactNode {
  if (Object.keys(alerts).length === 0) return null;
  return (
    <Stack gap={2}>
      {Object.entries(alerts).map(([name, since]) => (
        <Notice key={name} tone="warning">
          The alert <strong>{name}</strong> has been raised since <Time exact at={since} />.
        </Notice>
      ))}
    </Stack>
  );
}

function inWords(value: Measure): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return typeof value === "number" ? figure(value) : value;
}
