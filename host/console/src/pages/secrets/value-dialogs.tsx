import type { Schemas } from "@tenon/client";
import { type ReactNode, useState } from "react";
import { useWorkspace } from "#host";
import { Confirm, FormDialog, TextField } from "#ui";

interface OfSecret {
  secret: Schemas["SecretSummary"];
  onClose: () => void;
}

/** Sets the shared value, or of a personal secret one's own. */
export function ValueDialog({ secret: { name, terms }, onClose }: OfSecret): ReactNode {
  const workspace = useWorkspace();
  const [typed, setTyped] = useState("");
  const path = { secret: name };
  const value = typed.trim();
  const save = (): Promise<unknown> =>
    terms.personal
      ? workspace.request("PUT", "/secrets/{secret}/mine", { path, body: { value } })
      : workspace.request("PUT", "/secrets/{secret}", { path, body: { terms, value } });
  return (
    <FormDialog
      title={terms.personal ? `Your value of ${name}` : `Replace the value of ${name}`}
      submit="Save"
      done="Value saved"
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Value"
        description={
          terms.in_sandbox
            ? "A program in a plugin's own sandbox gets this value itself"
            : `Sent only to ${terms.hosts?.join(", ")}, from the next request on`
        }
        type="password"
        autoComplete="new-password"
        autoFocus
        isRequired
        value={typed}
        onChange={setTyped}
      />
    </FormDialog>
  );
}

export function HolderDialog({ secret, onClose }: OfSecret): ReactNode {
  const workspace = useWorkspace();
  const [holder, setHolder] = useState("");
  const path = { secret: secret.name, holder: holder.trim() };
  return (
    <Confirm
      title={`Delete someone's value of ${secret.name}`}
      submit="Delete"
      done="Their value is deleted"
      onSubmit={() => workspace.request("DELETE", "/secrets/{secret}/values/{holder}", { path })}
      onClose={onClose}
    >
      <TextField
        label="Whose"
        description="As records name them: a person, token:ID or end-user:SUBJECT"
        mono
        autoFocus
        isRequired
        value={holder}
        onChange={setHolder}
      />
    </Confirm>
  );
}
