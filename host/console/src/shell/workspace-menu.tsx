import { ChevronsUpDown, Settings2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Header, MenuSection, Separator } from "react-aria-components";
import { useRights, useWorkspace } from "#host";
import { Menu, MenuItem } from "#ui";
import mark from "../assets/mark.svg";

interface WorkspaceMenuProps {
  workspaces: string[];
  /** The part of the console to stay in, such as `/plugins`. */
  section: string;
}

export function WorkspaceMenu({ workspaces, section }: WorkspaceMenuProps): ReactNode {
  const { name } = useWorkspace();
  const can = useRights();
  const trigger = (
    <Button className="sidebar-button">
      <img src={mark} alt="" width={26} height={26} />
      <span>
        <small>Workspace</small>
        <strong>{name}</strong>
      </span>
      <ChevronsUpDown />
    </Button>
  );
  return (
    <Menu label="Workspaces" trigger={trigger} placement="bottom start">
      <MenuSection selectionMode="single" selectedKeys={[name]}>
        <Header>Workspaces</Header>
        {workspaces.map((it) => (
          <MenuItem key={it} id={it} href={`~/console/w/${it}${section}`}>
            {it}
          </MenuItem>
        ))}
      </MenuSection>
      {can.manageHost && (
        <>
          <Separator />
          <MenuItem icon={Settings2} href="/workspaces">
            Manage workspaces
          </MenuItem>
        </>
      )}
    </Menu>
  );
}
