import type { ReactNode } from "react";
import { useRights } from "#host";
import { Checkbox, Columns, type Option, Select, TextField } from "#ui";
import type { Draft } from "../../manage/index.ts";
import type { TriggerDraft } from "./trigger-draft.ts";

const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

const CAUSES: Option<TriggerDraft["cause"]>[] = [
  { value: "cron", label: "On a schedule" },
  { value: "at", label: "Once" },
  { value: "webhook", label: "On a webhook" },
  { value: "event", label: "On an event" },
];

export function CauseFields({
  draft: { values, field },
}: {
  draft: Draft<TriggerDraft>;
}): ReactNode {
  const can = useRights();
  const { cause } = values;
  // A picker cannot show a time with an offset, which the command line may have given.
  const fitsPicker = !/(z|[+-]\d\d:?\d\d)$/i.test(values.at);
  return (
    <>
      <Select
        label="When"
        description={cause === "webhook" && "Its URL and its secret are shown once it is saved."}
        options={CAUSES.filter(({ value }) => can.manage || value !== "event")}
        {...field("cause")}
      />
      {cause === "event" && (
        <TextField
          label="Event"
          placeholder="run.*"
          description="A pattern over run.completed, run.failed, run.cancelled, run.interrupted, run.waiting and the audit log's actions"
          mono
          isRequired
          {...field("event")}
        />
      )}
      {(cause === "cron" || cause === "at") && (
        <>
          <Columns>
            {cause === "cron" ? (
              <TextField
                label="Cron line"
                placeholder="30 9 * * MON-FRI"
                description="Minute, hour, day, month and weekday, or @hourly or @daily"
                mono
                isRequired
                {...field("cron")}
              />
            ) : (
              <TextField
                label="Date and time"
                type={fitsPicker ? "datetime-local" : "text"}
                isRequired
                {...field("at")}
              />
            )}
            <Select label="Time zone" options={ZONES} {...field("zone")} />
          </Columns>
          <Checkbox label="Skip what was missed while the host was down" {...field("skipMissed")} />
        </>
      )}
    </>
  );
}
