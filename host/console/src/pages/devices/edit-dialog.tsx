import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useRights, useWorkspace } from "#host";
import { FormDialog, Notice } from "#ui";
import { filled, useDraft } from "../../manage/index.ts";
import { AgentField, NameField, OwnerField } from "./fields.tsx";

interface EditDialogProps {
  device: Schemas["Device"];
  onClose: () => void;
}

export function EditDialog({ device, onClose }: EditDialogProps): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const before = { name: device.name, agent: device.agent ?? "", owner: device.owner ?? "" };
  const { values, field } = useDraft(before);
  // Only what was changed is sent, so that someone else's change to the rest stays.
  const changed = (key: keyof typeof before): string | null | undefined =>
    values[key].trim() === before[key] ? undefined : (filled(values[key]) ?? null);
  const body = { name: changed("name"), agent: changed("agent"), owner: changed("owner") };
  const isTaken = Boolean(device.owner) && body.owner !== undefined;
  return (
    <FormDialog
      title={`Edit ${device.name}`}
      description={`Another agent${can.manage ? " or owner" : ""} ends its connection and its runs. It may connect again.`}
      submit="Save"
      done="Device saved"
      danger={isTaken}
      onSubmit={() =>
        workspace.request("PATCH", "/devices/{device}", { path: { device: device.id }, body })
      }
      onClose={onClose}
    >
      <NameField isRequired autoFocus {...field("name")} />
      <AgentField {...field("agent")} />
      {can.manage && <OwnerField {...field("owner")} />}
      {isTaken && (
        <Notice tone="warning" title={`This takes it from ${before.owner}`}>
          The device's threads, files and memory are deleted.
        </Notice>
      )}
    </FormDialog>
  );
}
