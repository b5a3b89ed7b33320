import { Ellipsis, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import * as Aria from "react-aria-components";
import { IconButton } from "./button.tsx";

interface MenuProps {
  label: string;
  /** A button to open it, in place of three dots. */
  trigger?: ReactNode;
  placement?: Aria.PopoverProps["placement"];
  children: ReactNode;
}

export function Menu({ label, trigger, placement = "bottom end", children }: MenuProps): ReactNode {
  return (
    <Aria.MenuTrigger>
      {trigger ?? <IconButton icon={Ellipsis} label={label} small />}
      <Aria.Popover className="popover" placement={placement} offset={4}>
        <Aria.Menu aria-label={label} className="menu">
          {children}
        </Aria.Menu>
      </Aria.Popover>
    </Aria.MenuTrigger>
  );
}

interface MenuItemProps extends Omit<Aria.MenuItemProps, "children" | "className"> {
  icon?: LucideIcon;
  danger?: boolean;
  children: string;
}

export function MenuItem({ icon: Icon, danger, children, ...props }: MenuItemProps): ReactNode {
  return (
    <Aria.MenuItem
      {...props}
      textValue={children}
      className="menu-item"
      data-danger={danger || undefined}
    >
      {Icon && <Icon />}
      {children}
    </Aria.MenuItem>
  );
}
