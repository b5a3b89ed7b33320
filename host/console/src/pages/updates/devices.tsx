import { RadioReceiver } from "lucide-react";
import { type ReactNode, useState } from "react";
import {
  Badge,
  Choice,
  DialogButton,
  Empty,
  FormDialog,
  Link,
  Muted,
  type Option,
  Row,
  Select,
  Stack,
  Table,
} from "#ui";
import { Breakable, Named, useDraft } from "../../manage/index.ts";
import { type OfService, Paged } from "../../services/index.ts";
import { type Channel, modelsOf, POLL_MS, useReleases } from "./release.ts";

/** One that has been given a channel and has never asked has only that and its id. */
interface Device {
  id: string;
  name: string;
  model: string;
  version: string | null;
  channel: Channel;
  checked_at: string | null;
  update: string | null;
  outcome: keyof typeof OUTCOMES | null;
  error: string | null;
}

const OUTCOMES = {
  offered: <Badge tone="accent">Offered</Badge>,
  installed: <Badge tone="success">Installed</Badge>,
  failed: <Badge tone="danger">Failed</Badge>,
};

const CHANNELS: Option<Channel>[] = [
  { value: "develop", label: "develop", description: "It gets each release first." },
  { value: "beta", label: "beta", description: "It gets those that have reached beta or stable." },
  { value: "stable", label: "stable", description: "It gets only those that have reached stable." },
];

const HOUR_MS = 3_600_000;
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** The service keeps only the hour of a check. */
const hourFrom = (at: string): string =>
  moment.formatRange(Date.parse(at), Date.parse(at) + HOUR_MS);

const nameOf = ({ name, id }: Device): string => name || id;

export function Devices({ service }: OfService): ReactNode {
  const releases = useReleases(service).data ?? [];
  const { values, field, change } = useDraft({ model: "", version: "" });
  const { model, version } = values;
  const versions = releases.filter((it) => it.model === model).map((it) => it.version);
  return (
    <Stack>
      {releases.length > 0 && (
        <Row>
          <Select
            label="Model"
            hideLabel
            options={[{ value: "", label: "Any model" }, ...modelsOf(releases)]}
            value={model}
            onChange={(model) => change({ model, version: "" })}
          />
          <Select
            label="Version"
            hideLabel
            options={[{ value: "", label: "Any version" }, ...versions]}
            isDisabled={!model}
            {...field("version")}
          />
        </Row>
      )}
      <Paged<Device>
        key={`${model}/${version}`}
        service={service}
        method="devices"
        args={{ model: model || undefined, version: version || undefined }}
        refetchInterval={POLL_MS}
      >
        {(devices) => <DeviceTable {...{ service, devices }} isFiltered={Boolean(model)} />}
      </Paged>
    </Stack>
  );
}

function DeviceTable(props: OfService & { devices: Device[]; isFiltered: boolean }): ReactNode {
  const { service, devices, isFiltered } = props;
  return (
    <Table
      label="Devices"
      rows={devices}
      rowKey={({ id }) => id}
      empty={
        <Empty
          icon={RadioReceiver}
          title={isFiltered ? "No device runs that" : "No device has asked yet"}
        >
          A device is listed once it has checked for an update.
        </Empty>
      }
      columns={[
        {
          header: "Device",
          cell: (it) => (
            <Named
              name={<Link href={`/devices/${it.id.replace("device:", "")}`}>{nameOf(it)}</Link>}
            >
              {it.model}
            </Named>
          ),
        },
        { header: "Runs", cell: ({ version }) => version ?? <Muted>Not known</Muted> },
        { header: "Channel", cell: ({ channel }) => channel },
        {
          header: "Last update",
          cell: ({ update, outcome, error }) =>
            outcome ? (
              <Named name={update} badge={OUTCOMES[outcome]}>
                {error && <Breakable>{error}</Breakable>}
              </Named>
            ) : (
              <Muted>None</Muted>
            ),
        },
        {
          header: "Last asked",
          hideOnPhone: true,
          cell: ({ checked_at }) => (checked_at ? hourFrom(checked_at) : <Muted>Never</Muted>),
        },
        {
          header: "Actions",
          kind: "actions",
          cell: (device) => (
            <DialogButton
              small
              label="Change channel"
              aria-label={`Change channel: ${nameOf(device)}`}
            >
              {(close) => <ChannelDialog {...{ service, device }} onClose={close} />}
            </DialogButton>
          ),
        },
      ]}
    />
  );
}

function ChannelDialog(props: OfService & { device: Device; onClose: () => void }): ReactNode {
  const { service, device, onClose } = props;
  const [channel, setChannel] = useState(device.channel);
  return (
    <FormDialog
      title={`The channel of ${nameOf(device)}`}
      description="It holds from the device's next check, and takes it to no older version."
      submit="Save"
      done={`${nameOf(device)} is on ${channel}`}
      onSubmit={() => service.call("assign", { device: device.id, channel })}
      onClose={onClose}
    >
      <Choice label="Channel" hideLabel options={CHANNELS} value={channel} onChange={setChannel} />
    </FormDialog>
  );
}
