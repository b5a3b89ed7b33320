import type { ReactNode } from "react";
import { Choice, Columns, FormDialog, NumberField, type Option } from "#ui";
import { useDraft } from "../../manage/index.ts";
import { type Channel, nameOf, type OfRelease } from "./release.ts";

const STAGES: Option<Channel>[] = [
  { value: "develop", label: "develop", description: "A share of the devices on develop." },
  { value: "beta", label: "beta", description: "All on develop, and a share of those on beta." },
  {
    value: "stable",
    label: "stable",
    description: "All on develop and beta, and a share of those on stable.",
  },
];

const WHOLE = { isRequired: true, minValue: 0, step: 1 };

type Figures = Record<"percent" | "halt_above" | "sample", number | undefined>;

export function StageDialog(props: OfRelease & { onClose: () => void }): ReactNode {
  const { service, release, onClose } = props;
  const { model, version, channel, percent, halt_above, sample } = release;
  const { values, field, change } = useDraft<Figures & { channel: Channel }>({
    channel,
    percent,
    halt_above,
    sample,
  });
  // All of develop must not become all of stable by one click.
  const move = (to: Channel): void =>
    change({ channel: to, percent: to === channel ? percent : undefined });
  return (
    <FormDialog
      title={`The stage of ${nameOf(release)}`}
      submit="Save"
      done="The stage is changed"
      onSubmit={() => service.call("rollout", { model, version, ...values })}
      onClose={onClose}
    >
      <Choice label="Channel" options={STAGES} value={values.channel} onChange={move} />
      <NumberField
        label="Share, in percent"
        description="A wider share keeps all the devices of a narrower one."
        {...WHOLE}
        maxValue={100}
        {...field("percent")}
      />
      <Columns>
        <NumberField
          label="Halt above, in percent"
          description="Of the reports, the share that may be failures."
          {...WHOLE}
          maxValue={100}
          {...field("halt_above")}
        />
        <NumberField
          label="Sample"
          description="With fewer reports, that share is of this number."
          {...WHOLE}
          {...field("sample")}
        />
      </Columns>
    </FormDialog>
  );
}
