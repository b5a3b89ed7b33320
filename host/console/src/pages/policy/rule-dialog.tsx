import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useWorkspace } from "#host";
import { Choice, FormDialog, type Option, TextField } from "#ui";
import { useDraft } from "../../manage/index.ts";

const POLICIES: Option<Schemas["Policy"]>[] = [
  { value: "allow", label: "Allow", description: "An exception to a wider rule." },
  { value: "ask", label: "Ask", description: "An admin approves each call." },
  { value: "deny", label: "Deny", description: "Hidden and refused. Running calls stop." },
];

export function RuleDialog({
  edited,
  onClose,
}: {
  edited?: Schemas["Rule"];
  onClose: () => void;
}): ReactNode {
  const workspace = useWorkspace();
  const { values, field } = useDraft({
    tools: edited?.tools ?? "",
    policy: edited?.policy ?? "ask",
  });
  const request = { path: { tools: values.tools.trim() }, body: { policy: values.policy } };
  return (
    <FormDialog
      title={edited ? `The rule for ${edited.tools}` : "Add rule"}
      submit="Save"
      done="Rule saved"
      onSubmit={() => workspace.request("PUT", "/policy/{tools}", request)}
      onClose={onClose}
    >
      {!edited && (
        <TextField
          label="Tools"
          placeholder="files_*"
          description="A tool's name or a pattern. One that begins with model: allows or denies models."
          mono
          autoFocus
          isRequired
          {...field("tools")}
        />
      )}
      <Choice label="Policy" options={POLICIES} {...field("policy")} />
    </FormDialog>
  );
}
