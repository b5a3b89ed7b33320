import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useWorkspace } from "#host";
import { Checkbox, FormDialog, ListField, TextField } from "#ui";
import { useDraft } from "../../manage/index.ts";

export const EVERYONE = "*";

interface ProjectDialogProps {
  edited?: Schemas["Project"];
  onClose: () => void;
}

export function ProjectDialog({ edited, onClose }: ProjectDialogProps): ReactNode {
  const workspace = useWorkspace();
  const shares = edited?.shared_with ?? [];
  const { values, field } = useDraft({
    name: edited?.name ?? "",
    everyone: shares.includes(EVERYONE),
    people: shares.filter((name) => name !== EVERYONE),
  });
  const { name, everyone, people } = values;
  const body = { name, shared_with: everyone ? [EVERYONE, ...people] : people };
  const save = (): Promise<unknown> =>
    edited
      ? workspace.request("PATCH", "/projects/{project}", { path: { project: edited.id }, body })
      : workspace.request("POST", "/projects", { body });
  return (
    <FormDialog
      title={edited ? `Rename or share ${edited.name}` : "New project"}
      submit="Save"
      done="Project saved"
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" autoFocus isRequired {...field("name")} />
      <ListField
        label="People"
        placeholder="ada@example.com"
        description="They can read its files and chats, and as members write in it."
        {...field("people")}
      />
      <Checkbox label="Share with everyone in this workspace" {...field("everyone")} />
    </FormDialog>
  );
}
