import type { LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Menu, MenuItem } from "#ui";

export interface RowAction {
  label: string;
  icon: LucideIcon;
  danger?: boolean;
  run?: () => void;
  dialog?: (close: () => void) => ReactNode;
}

interface RowMenuProps {
  /** The name of the thing that they act on. */
  of: string;
  /** Give `false` for one that this person does not get. */
  actions: readonly (RowAction | false)[];
}

export function RowMenu({ of, actions }: RowMenuProps): ReactNode {
  const [chosen, choose] = useState<RowAction>();
  const offered = actions.filter((action) => action !== false);
  return (
    <>
      {offered.length > 0 && (
        <Menu label={`Actions for ${of}`}>
          {offered.map((action) => (
            <MenuItem
              key={action.label}
              icon={action.icon}
              danger={action.danger}
              onAction={action.run ?? (() => choose(action))}
            >
              {action.label}
            </MenuItem>
          ))}
        </Menu>
      )}
      {chosen?.dialog?.(() => choose(undefined))}
    </>
  );
}
