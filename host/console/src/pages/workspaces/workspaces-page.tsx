import type { Schemas } from "@tenon/client";
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useHostQuery, useRights, useWorkspace } from "#host";
import { Badge, count, Link, Loaded, Page, Table, Time } from "#ui";
import { AddButton, Named, Names, RowMenu, WhileAdding } from "../../manage/index.ts";
import { MasterKey } from "./master-key.tsx";
import { Quota } from "./quota.tsx";
import { DeleteDialog, NewWorkspaceDialog } from "./workspace-dialogs.tsx";

export default function WorkspacesPage(): ReactNode {
  const can = useRights();
  const workspaces = useHostQuery(["workspaces"], (tenon, signal) =>
    tenon.request("GET", "/v1/workspaces", { signal }),
  );
  return (
    <Page
      title="Workspaces"
      description="Each has its own grants, secrets, policy, members, files and records."
      actions={can.manageHost && <AddButton label="New workspace" primary />}
    >
      <Loaded query={workspaces}>{({ workspaces }) => <WorkspaceTable rows={workspaces} />}</Loaded>
      <Quota />
      {can.manageHost && (
        <>
          <MasterKey />
          <WhileAdding>{(close) => <NewWorkspaceDialog onClose={close} />}</WhileAdding>
        </>
      )}
    </Page>
  );
}

function WorkspaceTable({ rows }: { rows: Schemas["WorkspaceSummary"][] }): ReactNode {
  const can = useRights();
  const here = useWorkspace().name;
  return (
    <Table
      label="Workspaces"
      rows={rows}
      rowKey={({ name }) => name}
      columns={[
        {
          header: "Name",
          cell: ({ name }) => (
            <Named
              name={<Link href={`~/console/w/${name}/workspaces`}>{name}</Link>}
              badge={name === here && <Badge tone="accent">Current</Badge>}
            />
          ),
        },
        { header: "Plugins", cell: ({ plugins }) => <Names names={plugins} none="None" /> },
        { header: "Tools", kind: "number", cell: ({ tool_count }) => count(tool_count) },
        { header: "Created", kind: "number", cell: ({ created_at }) => <Time at={created_at} /> },
        can.manageHost && {
          header: "Actions",
          kind: "actions",
          cell: ({ name }) => (
            <RowMenu
              of={name}
              actions={[
                {
                  label: "Delete",
                  icon: Trash2,
                  danger: true,
                  dialog: (close) => <DeleteDialog name={name} onClose={close} />,
                },
              ]}
            />
          ),
        },
      ]}
    />
  );
}
