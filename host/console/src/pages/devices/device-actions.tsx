import type { Schemas } from "@tenon/client";
import { Ban, CircleCheck, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { useMe, useRights, useWorkspace } from "#host";
import { useAction } from "#ui";
import { RowMenu, removal } from "../../manage/index.ts";
import { EditDialog } from "./edit-dialog.tsx";

interface DeviceActionsProps {
  device: Schemas["Device"];
  onRemoved?: () => void;
}

export function DeviceActions({ device, onRemoved }: DeviceActionsProps): ReactNode {
  const can = useRights();
  const me = useMe();
  const workspace = useWorkspace();
  const { name, blocked_by } = device;
  const path = { device: device.id };
  const setBlocked = (blocked: boolean): Promise<unknown> =>
    workspace.request("PATCH", "/devices/{device}", { path, body: { blocked } });
  const block = useAction(() => setBlocked(true), `${name} is blocked`);
  const unblock = useAction(() => setBlocked(false), `${name} may connect again`);
  // An admin's block leaves its owner nothing to change.
  if (blocked_by && blocked_by !== me.who && !can.manage) return null;
  return (
    <RowMenu
      of={name}
      actions={[
        {
          label: "Edit",
          icon: Pencil,
          dialog: (close) => <EditDialog device={device} onClose={close} />,
        },
        blocked_by
          ? { label: "Unblock", icon: CircleCheck, run: () => unblock.mutate() }
          : { label: "Block", icon: Ban, run: () => block.mutate() },
        removal({
          verb: "Remove",
          name,
          warning: "Its connection ends, and its threads, files and memory are deleted.",
          remove: async () => {
            await workspace.request("DELETE", "/devices/{device}", { path });
            onRemoved?.();
          },
        }),
      ]}
    />
  );
}
