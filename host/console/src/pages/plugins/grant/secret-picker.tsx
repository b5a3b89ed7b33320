import { type ReactNode, useState } from "react";
import { useWorkspace, useWorkspaceQuery } from "#host";
import { DialogButton, FormDialog, ListField, Select, TextField } from "#ui";
import styles from "./grant.module.css";

interface SecretPickerProps {
  label: string;
  description?: ReactNode;
  isRequired?: boolean;
  /** For a new secret. */
  suggestion: { name: string; hosts: string[] };
  value: string;
  onChange: (name: string) => void;
}

/** Chooses one of the workspace's secrets, or makes one on the spot. */
export function SecretPicker({ suggestion, ...props }: SecretPickerProps): ReactNode {
  const { data } = useWorkspaceQuery(["secrets"], (workspace, signal) =>
    workspace.request("GET", "/secrets", { signal }),
  );
  const names = data?.secrets.map(({ name }) => name) ?? [];
  return (
    <div className={styles.secret}>
      <Select {...props} options={[{ value: "", label: "No secret" }, ...names]} />
      <DialogButton label="New secret" isDisabled={!data}>
        {(close) => (
          <NewSecret
            suggestion={suggestion}
            taken={names}
            onMade={props.onChange}
            onClose={close}
          />
        )}
      </DialogButton>
    </div>
  );
}

interface NewSecretProps extends Pick<SecretPickerProps, "suggestion"> {
  taken: string[];
  onMade: (name: string) => void;
  onClose: () => void;
}

function NewSecret({ suggestion, taken, onMade, onClose }: NewSecretProps): ReactNode {
  const workspace = useWorkspace();
  const [name, setName] = useState(suggestion.name);
  const [hosts, setHosts] = useState(suggestion.hosts.filter((host) => host !== "*"));
  const [value, setValue] = useState("");
  const save = async (): Promise<void> => {
    if (taken.includes(name))
      throw new Error(`There is a secret \`${name}\` already. Choose another name.`);
    await workspace.request("PUT", "/secrets/{secret}", {
      path: { secret: name },
      body: { terms: { hosts }, value },
    });
    onMade(name);
  };
  return (
    <FormDialog
      title="New secret"
      description="The plugin gets a placeholder. The host puts in the value, on requests to these hosts alone."
      submit="Save secret"
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" mono isRequired value={name} onChange={setName} />
      <TextField
        label="Value"
        type="password"
        autoComplete="new-password"
        autoFocus
        isRequired
        value={value}
        onChange={setValue}
      />
      <ListField
        label="Hosts"
        placeholder="api.example.com"
        isRequired
        value={hosts}
        onChange={setHosts}
      />
    </FormDialog>
  );
}
