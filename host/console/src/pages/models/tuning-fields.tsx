import type { ReactNode } from "react";
import { useRights } from "#host";
import { Columns, ListField, NumberField, TextField } from "#ui";
import type { Draft } from "../../manage/index.ts";
import type { ModelDraft } from "./model-draft.ts";

export function TuningFields({ draft: { field } }: { draft: Draft<ModelDraft> }): ReactNode {
  const can = useRights();
  const whole = { minValue: 0, step: 1 };
  return (
    <>
      <Columns min={130}>
        <NumberField label="Context, in tokens" {...whole} {...field("context")} />
        <NumberField label="Retries" placeholder="2" {...whole} {...field("retries")} />
        <NumberField
          label="Timeout, in seconds"
          placeholder="600"
          minValue={0}
          {...field("timeoutSeconds")}
        />
        <NumberField
          label="Cache read price"
          placeholder="As input"
          minValue={0}
          {...field("cacheReadPrice")}
        />
        <NumberField
          label="Cache write price"
          placeholder="As input"
          minValue={0}
          {...field("cacheWritePrice")}
        />
        <NumberField label="Audio price a minute" minValue={0} {...field("minutePrice")} />
        <NumberField label="Most output tokens" {...whole} {...field("maxOutputTokens")} />
        <NumberField label="Temperature" {...field("temperature")} />
        <NumberField label="Top p" {...field("topP")} />
        <TextField label="Reasoning effort" {...field("reasoningEffort")} />
        <TextField label="Voice" {...field("voice")} />
      </Columns>
      <TextField
        label="The provider's options"
        description="KEY=VALUE, one on each line"
        rows={2}
        mono
        {...field("options")}
      />
      {can.manageHost && (
        <ListField
          label="Private addresses"
          description="Those that the base URL's name resolves to, if any"
          {...field("allowHosts")}
        />
      )}
    </>
  );
}
