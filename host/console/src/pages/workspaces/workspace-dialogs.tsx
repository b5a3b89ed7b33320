import type { Schemas } from "@tenon/client";
import { type ReactNode, useState } from "react";
import { tenon, useWorkspace } from "#host";
import { Checkbox, Confirm, FormDialog, TextField } from "#ui";
import { useDraft } from "../../manage/index.ts";

const FIRST_TOOLS: Schemas["NewWorkspace"]["plugins"] = { files: { files: "write" }, time: {} };

export function NewWorkspaceDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { values, field } = useDraft({ name: "", withTools: true });
  const body = { name: values.name.trim(), plugins: values.withTools ? FIRST_TOOLS : {} };
  return (
    <FormDialog
      title="New workspace"
      submit="Create"
      done="Workspace created"
      onSubmit={() => tenon.request("POST", "/v1/workspaces", { body })}
      onClose={onClose}
    >
      <TextField
        label="Name"
        description="Lower-case letters, digits, - and _"
        mono
        autoFocus
        isRequired
        {...field("name")}
      />
      <Checkbox
        label="Start with the files and time tools"
        description="They read and write the new workspace's own folder, and tell the time."
        {...field("withTools")}
      />
    </FormDialog>
  );
}

export function DeleteDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const isCurrent = useWorkspace().name === name;
  const [typed, setTyped] = useState("");
  const remove = async (): Promise<void> => {
    await tenon.request("DELETE", "/v1/workspaces/{workspace}", { path: { workspace: name } });
    // All that the page holds was that workspace's.
    if (isCurrent) location.assign("/console/");
  };
  return (
    <Confirm
      title={`Delete ${name}?`}
      submit="Delete"
      done={`${name} is deleted`}
      isDisabled={typed.trim() !== name}
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        Its files, projects, chats, agents, secrets, tokens and call records are lost. Its audit
        entries stay.
      </p>
      <TextField
        label={`Type ${name} to confirm`}
        mono
        autoFocus
        value={typed}
        onChange={setTyped}
      />
    </Confirm>
  );
}
