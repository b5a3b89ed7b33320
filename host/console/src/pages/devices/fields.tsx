import type { ComponentProps, ReactNode } from "react";
import { useWorkspaceQuery } from "#host";
import { Select, TextField } from "#ui";

interface Bound {
  value: string;
  onChange: (value: string) => void;
}

export function NameField(props: Partial<ComponentProps<typeof TextField>>): ReactNode {
  return (
    <TextField
      label="Name"
      description="Up to 24 lower-case letters, digits and hyphens."
      mono
      {...props}
    />
  );
}

export function AgentField(props: Bound): ReactNode {
  const { data } = useWorkspaceQuery(["devices", "+agents"], (workspace, signal) =>
    workspace.request("GET", "/agents", { signal }),
  );
  return (
    <Select
      label="Agent"
      description="The device can talk to it, and so reach all of its tools."
      options={[{ value: "", label: "None" }, ...(data?.agents ?? []).map(({ name }) => name)]}
      {...props}
    />
  );
}

export function OwnerField(props: Bound): ReactNode {
  return (
    <TextField
      label="Owner"
      description="A person, who may manage the device and use its tools."
      placeholder="Nobody"
      mono
      {...props}
    />
  );
}
