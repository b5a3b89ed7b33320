import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useWorkspace } from "#host";
import { NewNameField, OnceDialog, useDraft } from "../../manage/index.ts";
import { CauseFields } from "./cause-fields.tsx";
import { saveTrigger } from "./save-trigger.ts";
import { TargetFields } from "./target-fields.tsx";
import { toDraft, toTrigger } from "./trigger-draft.ts";

interface TriggerDialogProps {
  edited?: Schemas["TriggerSummary"];
  all: Schemas["TriggerSummary"][];
  onClose: () => void;
}

export function TriggerDialog({ edited, all, onClose }: TriggerDialogProps): ReactNode {
  const workspace = useWorkspace();
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const draft = useDraft(toDraft(edited?.name ?? "", edited?.definition ?? { zone }));
  return (
    <OnceDialog
      title={edited ? `Edit ${edited.name}` : "Add trigger"}
      description="It runs with your rights."
      submit="Save"
      done="Trigger saved"
      onSubmit={() => saveTrigger(workspace, draft.values.name.trim(), toTrigger(draft.values))}
      onClose={onClose}
    >
      {!edited && (
        <NewNameField taken={all} placeholder="digest" autoFocus {...draft.field("name")} />
      )}
      <CauseFields draft={draft} />
      <TargetFields draft={draft} />
    </OnceDialog>
  );
}
