// A service keeps things for a person or a device, by the name that records have for them.

import type { ReactNode } from "react";
import { useWorkspaceQuery, type Workspace } from "#host";
import { Segments, TextField } from "#ui";

/** The most that one request gives. Any further device is shown by its id. */
const MOST_NAMED = 1000;

interface Whom {
  kind: "device" | "person";
  name: string;
}

export const NOBODY: Whom = { kind: "device", name: "" };

interface HolderFieldsProps {
  value: Whom;
  onChange: (value: Whom) => void;
}

export function HolderFields({ value, onChange }: HolderFieldsProps): ReactNode {
  const isDevice = value.kind === "device";
  return (
    <>
      <div>
        <Segments
          label="For"
          options={[
            { value: "device", label: "A device" },
            { value: "person", label: "A person" },
          ]}
          value={value.kind}
          onChange={(kind) => onChange({ ...value, kind })}
        />
      </div>
      <TextField
        label={isDevice ? "Device" : "Person"}
        description={
          isDevice
            ? "Its name or its id."
            : "Exactly as Members has them, or as in end-user:42. The name is not checked."
        }
        mono
        isRequired
        value={value.name}
        onChange={(name) => onChange({ ...value, name })}
      />
    </>
  );
}

export async function holderOf(workspace: Workspace, { kind, name }: Whom): Promise<string> {
  if (kind === "person") return name.trim();
  const path = { device: name.trim().replace(/^device:/, "") };
  return `device:${(await workspace.request("GET", "/devices/{device}", { path })).id}`;
}

/** Gives a device's name for its `device:ID`, and any other holder as it is. */
export function useHolderNames(): (holder: string) => string {
  const { data } = useWorkspaceQuery(["devices", "+names"], async (workspace, signal) => {
    const query = { limit: MOST_NAMED };
    const { devices } = await workspace.request("GET", "/devices", { query, signal });
    return new Map(devices.map(({ id, name }) => [`device:${id}`, name]));
  });
  return (holder) => data?.get(holder) ?? holder;
}
