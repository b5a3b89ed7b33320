import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useRights, useWorkspaceQuery } from "#host";
import { Link, Loaded, Page, Table, Time } from "#ui";
import { AddButton, Named, Names, WhileAdding } from "../../manage/index.ts";
import { WORKSPACE_FOLDER } from "./place.ts";
import { ProjectActions } from "./project-actions.tsx";
import { EVERYONE, ProjectDialog } from "./project-dialog.tsx";

/** Listed first, as if it were a project. */
const workspaceFolder: Schemas["Project"] = {
  id: WORKSPACE_FOLDER,
  name: "Workspace folder",
  owner: "",
  shared_with: [EVERYONE],
};

function purpose({ id, created_at }: Schemas["Project"]): string | undefined {
  if (id === WORKSPACE_FOLDER) return "What tools see outside a chat";
  return created_at ? undefined : "For your chats that name no project";
}

export default function ProjectsPage(): ReactNode {
  const can = useRights();
  const projects = useWorkspaceQuery(["projects"], (workspace, signal) =>
    workspace.request("GET", "/projects", { signal }),
  );
  return (
    <Page
      title="Projects and files"
      description="A project is a folder of files with its chats. Only its creator sees it until it is shared."
      actions={can.use && <AddButton label="New project" primary />}
    >
      <Loaded query={projects}>
        {({ projects }) => (
          <Table
            label="Projects"
            rows={[workspaceFolder, ...projects]}
            rowKey={({ id }) => id}
            columns={[
              {
                header: "Name",
                cell: (project) => (
                  <Named name={<Link href={`/projects/${project.id}`}>{project.name}</Link>}>
                    {purpose(project)}
                  </Named>
                ),
              },
              { header: "Owner", cell: ({ owner }) => owner },
              {
                header: "Shared with",
                cell: ({ shared_with }) =>
                  shared_with.includes(EVERYONE) ? (
                    "Everyone here"
                  ) : (
                    <Names names={shared_with} none="Nobody" />
                  ),
              },
              {
                header: "Created",
                cell: ({ created_at }) => created_at && <Time at={created_at} />,
              },
              can.use && {
                header: "Actions",
                kind: "actions",
                cell: (project) => <ProjectActions project={project} />,
              },
            ]}
          />
        )}
      </Loaded>
      {can.use && <WhileAdding>{(close) => <ProjectDialog onClose={close} />}</WhileAdding>}
    </Page>
  );
}
