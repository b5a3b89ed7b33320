import type { ReactNode } from "react";
import { useWorkspace } from "#host";
import { Columns, NumberField, Select } from "#ui";
import { type Disclosed, filled, OnceDialog, useDraft } from "../../manage/index.ts";
import { AgentField, OwnerField } from "./fields.tsx";

const DAY = 24 * 60 * 60;
const LIVES = [
  { value: "1", label: "In a day" },
  { value: "7", label: "In a week" },
  { value: "30", label: "In 30 days" },
  { value: "365", label: "In a year" },
  { value: "3650", label: "In ten years" },
];

interface RegistrationDraft {
  uses: number | undefined;
  days: string;
  agent: string;
  owner: string;
}

export function RegistrationDialog({ onClose }: { onClose: () => void }): ReactNode {
  const workspace = useWorkspace();
  const { values, field } = useDraft<RegistrationDraft>({
    uses: 1,
    days: "7",
    agent: "",
    owner: "",
  });
  const create = async (): Promise<Disclosed> => {
    const { uses, days, agent, owner } = values;
    const { token } = await workspace.request("POST", "/registrations", {
      body: { uses, expires_in: Number(days) * DAY, agent: filled(agent), owner: filled(owner) },
    });
    return {
      title: "Your new registration token",
      note: "Copy it now, since it is not shown again.",
      values: { Token: token },
    };
  };
  return (
    <OnceDialog
      title="Create a registration token"
      submit="Create"
      onSubmit={create}
      onClose={onClose}
    >
      <Columns>
        <NumberField
          label="Most devices"
          isRequired
          autoFocus
          minValue={1}
          step={1}
          {...field("uses")}
        />
        <Select label="Expires" options={LIVES} {...field("days")} />
      </Columns>
      <AgentField {...field("agent")} />
      <OwnerField {...field("owner")} />
    </OnceDialog>
  );
}
