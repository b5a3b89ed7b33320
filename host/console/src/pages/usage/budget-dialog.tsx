import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useWorkspace } from "#host";
import { Checkbox, Columns, FormDialog, NumberField, Select, TextField } from "#ui";
import { NewNameField, useDraft } from "../../manage/index.ts";

const SCOPES = {
  person: { label: "Person", description: "Their name, or * for a budget each" },
  token: { label: "Token", description: "Its id, or * for a budget each" },
  model: { label: "Model", description: "Its name in this workspace" },
};

type Scope = keyof typeof SCOPES;

interface BudgetDialogProps {
  edited?: Schemas["Spent"];
  all: Schemas["Spent"][];
  onClose: () => void;
}

export function BudgetDialog({ edited, all, onClose }: BudgetDialogProps): ReactNode {
  const workspace = useWorkspace();
  const old = edited?.budget;
  const oldScope = (Object.keys(SCOPES) as Scope[]).find((scope) => old?.[scope]);
  const { values, field, change } = useDraft({
    name: edited?.name ?? "",
    limit: old?.limit,
    period: old?.period ?? "monthly",
    warn: old?.warn ?? false,
    scope: oldScope ?? ("workspace" as const),
    whom: (oldScope && old?.[oldScope]) ?? "",
  });
  const { name, limit = 0, period, warn, scope, whom } = values;
  const body = { limit, period, warn, ...(scope !== "workspace" && { [scope]: whom.trim() }) };
  return (
    <FormDialog
      title={edited ? `Edit ${edited.name}` : "Add budget"}
      submit="Save"
      done="Budget saved"
      onSubmit={() =>
        workspace.request("PUT", "/budgets/{name}", { path: { name: name.trim() }, body })
      }
      onClose={onClose}
    >
      {!edited && <NewNameField taken={all} autoFocus {...field("name")} />}
      <Columns min={130}>
        <NumberField label="Limit" minValue={0} isRequired {...field("limit")} />
        <Select
          label="Period"
          options={[
            { value: "daily", label: "A day" },
            { value: "monthly", label: "A month" },
          ]}
          {...field("period")}
        />
      </Columns>
      <Columns>
        <Select
          label="Applies to"
          options={[
            { value: "workspace", label: "The whole workspace" },
            { value: "person", label: "People" },
            { value: "token", label: "Tokens" },
            { value: "model", label: "One model" },
          ]}
          value={scope}
          onChange={(scope) => change({ scope, whom: scope === "model" ? "" : "*" })}
        />
        {scope !== "workspace" && (
          <TextField {...SCOPES[scope]} mono isRequired {...field("whom")} />
        )}
      </Columns>
      <Checkbox
        label="Only warn"
        description="Requests go on past the limit. Otherwise they are refused."
        {...field("warn")}
      />
    </FormDialog>
  );
}
