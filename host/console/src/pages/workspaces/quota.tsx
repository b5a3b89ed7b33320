import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useRights, useWorkspace, useWorkspaceQuery } from "#host";
import {
  Card,
  Columns,
  count,
  DialogButton,
  FormDialog,
  Loaded,
  Meter,
  Muted,
  NumberField,
  Section,
  size,
  TextField,
} from "#ui";
import { filled, useDraft } from "../../manage/index.ts";

const GIB = 1024 ** 3;

export function Quota(): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const usage = useWorkspaceQuery(["quota"], (workspace, signal) =>
    workspace.request("GET", "/quota", { signal }),
  );
  const quota = usage.data?.quota;
  return (
    <Section
      title={`The quota of ${workspace.name}`}
      actions={
        can.manageHost &&
        quota && (
          <DialogButton label="Change quota">
            {(close) => <QuotaDialog quota={quota} onClose={close} />}
          </DialogButton>
        )
      }
    >
      <Loaded query={usage}>
        {({ quota, storage_used, storage_limit, calls_running, calls_limit }) => (
          <Columns min={200}>
            <Gauge label="Storage" value={storage_used} max={storage_limit} inWords={size} />
            <Gauge label="Calls at once" value={calls_running} max={calls_limit} inWords={count} />
            <Card>
              <Muted>Rate of calls</Muted>
              {quota.rate ?? "No limit"}
            </Card>
          </Columns>
        )}
      </Loaded>
    </Section>
  );
}

interface GaugeProps {
  label: string;
  value: number;
  max: number;
  inWords: (amount: number) => string;
}

function Gauge({ inWords, ...meter }: GaugeProps): ReactNode {
  return (
    <Card>
      <Muted>{meter.label}</Muted>
      <Meter {...meter} text={`${inWords(meter.value)} of ${inWords(meter.max)}`} />
    </Card>
  );
}

function QuotaDialog({
  quota,
  onClose,
}: {
  quota: Schemas["Quota"];
  onClose: () => void;
}): ReactNode {
  const workspace = useWorkspace();
  const { values, field } = useDraft({
    storage: quota.storage_bytes && quota.storage_bytes / GIB,
    calls: quota.calls,
    rate: quota.rate ?? "",
  });
  const { storage, calls, rate } = values;
  const body = { storage_bytes: storage && Math.round(storage * GIB), calls, rate: filled(rate) };
  return (
    <FormDialog
      title={`The quota of ${workspace.name}`}
      description="What is left empty has the host's default. Lowering a limit deletes nothing."
      submit="Save"
      done="Quota saved"
      onSubmit={() => workspace.request("PUT", "/quota", { body })}
      onClose={onClose}
    >
      <Columns min={130}>
        <NumberField label="Storage, in GiB" minValue={0} autoFocus {...field("storage")} />
        <NumberField label="Calls at once" minValue={1} step={1} {...field("calls")} />
      </Columns>
      <TextField
        label="Rate of calls"
        description="Such as 100/s, 600/min, 5000/h or 20000/day"
        mono
        {...field("rate")}
      />
    </FormDialog>
  );
}
