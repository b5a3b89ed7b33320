import { ChevronsUpDown, LogOut, Monitor, Moon, Sun } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, Header, MenuSection, Separator } from "react-aria-components";
import { tenon, useMe, useRights } from "#host";
import { Menu, MenuItem, toast } from "#ui";
import { queryClient } from "../host/queries.ts";
import { applyTheme, savedTheme, type Theme } from "./theme.ts";

const themes = [
  { theme: "system", label: "System", icon: Monitor },
  { theme: "light", label: "Light", icon: Sun },
  { theme: "dark", label: "Dark", icon: Moon },
] as const;

/** Loads the page anew, so that nothing of this person's stays in memory. */
export function signOut(): void {
  void queryClient.cancelQueries();
  tenon.session.signOut().then(() => location.replace("/console/sign-in"), toast);
}

export function AccountMenu(): ReactNode {
  const { who } = useMe();
  const can = useRights();
  const [chosen, setChosen] = useState(savedTheme);
  const choose = (theme: Theme): void => {
    applyTheme(theme);
    setChosen(theme);
  };
  const trigger = (
    <Button className="sidebar-button">
      <span className="visually-hidden">Account:</span>
      <i className="avatar" aria-hidden>
        {[...who][0]}
      </i>
      <span>
        <strong>{who}</strong>
        <small>{can.manageHost ? "host administrator" : can.role}</small>
      </span>
      <ChevronsUpDown />
    </Button>
  );
  return (
    <Menu label="Account" trigger={trigger} placement="top start">
      <MenuSection selectionMode="single" selectedKeys={[chosen]}>
        <Header>Theme</Header>
        {themes.map(({ theme, label, icon }) => (
          <MenuItem key={theme} id={theme} icon={icon} onAction={() => choose(theme)}>
            {label}
          </MenuItem>
        ))}
      </MenuSection>
      <Separator />
      <MenuItem icon={LogOut} onAction={signOut}>
        Sign out
      </MenuItem>
    </Menu>
  );
}
