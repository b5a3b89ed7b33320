import { MessageSquare } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRights, useWorkspaceQuery } from "#host";
import { FileButton, LinkButton, Loaded, Page, Stack, useParam, useSearchParam } from "#ui";
import { Breadcrumbs } from "./breadcrumbs.tsx";
import { FileTable } from "./file-table.tsx";
import { WORKSPACE_FOLDER } from "./place.ts";
import { ProjectActions } from "./project-actions.tsx";
import { UploadDialog } from "./upload-dialog.tsx";

export default function FolderPage(): ReactNode {
  const can = useRights();
  const id = useParam("project");
  const [path] = useSearchParam("path");
  const [chosen, choose] = useState<File[]>();
  const folder = { project: id === WORKSPACE_FOLDER ? undefined : id, path };
  const { data: project } = useWorkspaceQuery(
    ["projects", id],
    (workspace, signal) =>
      workspace.request("GET", "/projects/{project}", { path: { project: id }, signal }),
    { enabled: Boolean(folder.project) },
  );
  const entries = useWorkspaceQuery(["files", folder], (workspace, signal) =>
    workspace.files.list(path, { project: folder.project, signal }),
  );
  return (
    <Page
      title={folder.project ? (project?.name ?? "Project") : "Workspace folder"}
      back={{ href: "/projects", label: "Projects and files" }}
      actions={
        can.use && (
          <>
            {project && (
              <LinkButton icon={MessageSquare} href={`/chat?project=${project.id}`}>
                Chat here
              </LinkButton>
            )}
            <FileButton variant="primary" multiple onFiles={choose}>
              Upload
            </FileButton>
            {project && <ProjectActions project={project} />}
          </>
        )
      }
    >
      <Stack gap={2}>
        <Breadcrumbs folder={folder} />
        <Loaded query={entries}>
          {(entries) => <FileTable key={path} folder={folder} entries={entries} />}
        </Loaded>
      </Stack>
      {chosen && <UploadDialog files={chosen} folder={folder} onClose={() => choose(undefined)} />}
    </Page>
  );
}
