import { Gauge } from "lucide-react";
import type { ReactNode } from "react";
import { useRights } from "#host";
import { Badge, Empty, Link, Muted, Row, Table, Tabs, Time } from "#ui";
import { type OfService, Paged, ServicePage, useFollowed } from "../../services/index.ts";
import { AlertRules } from "./alert-rules.tsx";
import { type Device, figure, POLL_MS } from "./readings.ts";

export default function TelemetryPage(): ReactNode {
  const can = useRights();
  return (
    <ServicePage
      plugin="telemetry"
      icon={Gauge}
      title="Telemetry"
      description={`What ${can.manage ? "devices" : "your devices"} measure, and the alerts that are raised.`}
    >
      {(service) =>
        service.offers("alerts") ? (
          <Tabs
            label="Telemetry"
            tabs={[
              { id: "devices", label: "Devices", content: <Devices service={service} /> },
              { id: "rules", label: "Alert rules", content: <AlertRules service={service} /> },
            ]}
          />
        ) : (
          <Devices service={service} />
        )
      }
    </ServicePage>
  );
}

function Devices({ service }: OfService): ReactNode {
  useFollowed(service);
  return (
    <Paged<Device> service={service} method="devices" refetchInterval={POLL_MS}>
      {(devices) => (
        <Table
          label="Devices"
          rows={devices}
          rowKey={({ id }) => id}
          empty={
            <Empty icon={Gauge} title="No readings yet">
              A device is listed once it has called <code>report</code>.
            </Empty>
          }
          columns={[
            {
              header: "Device",
              cell: ({ id, name }) => (
                <Link href={service.href(`/telemetry/${id.replace("device:", "")}`)}>{name}</Link>
              ),
            },
            { header: "Battery", cell: (device) => <Battery {...device} /> },
            { header: "Alerts", cell: (device) => <Alerts {...device} /> },
            { header: "Last report", cell: ({ reported_at }) => <Time at={reported_at} /> },
          ]}
        />
      )}
    </Paged>
  );
}

function Battery({ metrics }: Device): ReactNode {
  const percent = metrics["battery.percent"]?.value;
  if (typeof percent !== "number") return <Muted>Not reported</Muted>;
  return (
    <>
      {figure(percent, 0)}%{metrics["battery.charging"]?.value === true && <Muted> charging</Muted>}
    </>
  );
}

function Alerts({ alerts }: Device): ReactNode {
  const raised = Object.keys(alerts);
  if (raised.length === 0) return <Muted>None</Muted>;
  return (
    <Row>
      {raised.map((name) => (
        <Badge key={name} tone="warning">
          {name}
        </Badge>
      ))}
    </Row>
  );
}
