import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { Badge, Link } from "#ui";
import { AccountMenu } from "./account-menu.tsx";
import { useOfferedDestinations } from "./offered-destinations.ts";
import { usePendingApprovals } from "./pending-approvals.ts";
import { WorkspaceMenu } from "./workspace-menu.tsx";

export function Sidebar({ workspaces }: { workspaces: string[] }): ReactNode {
  const groups = useOfferedDestinations();
  const section = `/${useLocation()[0].split("/")[1]}`;
  return (
    <nav className="sidebar" aria-label="Console">
      <WorkspaceMenu workspaces={workspaces} section={section} />
      <div className="sidebar-links">
        {groups.map(([heading, links]) => (
          <div key={heading}>
            {heading && <div className="sidebar-heading">{heading}</div>}
            <ul aria-label={heading || undefined}>
              {links.map(({ href, label, icon: Icon }) => (
                <li key={href}>
                  <Link
                    href={href}
                    className="sidebar-link"
                    aria-current={href === section ? "page" : undefined}
                  >
                    <Icon />
                    {label}
                    {href === "/approvals" && <PendingCount />}
                  </Link>
                </li>
              ))}
            </ul>
          </div>
        ))}
      </div>
      <AccountMenu />
    </nav>
  );
}

function PendingCount(): ReactNode {
  const pending = usePendingApprovals();
  if (!pending) return null;
  return (
    <Badge tone="accent">
      {pending}
      <span className="visually-hidden"> waiting</span>
    </Badge>
  );
}
