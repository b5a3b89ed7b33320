import type { Schemas } from "@tenon/client";
import { Share2 } from "lucide-react";
import type { ReactNode } from "react";
import { useMe, useWorkspace } from "#host";
import { useNavigate } from "#ui";
import { RowMenu, removal } from "../../manage/index.ts";
import { ProjectDialog } from "./project-dialog.tsx";

export function ProjectActions({ project }: { project: Schemas["Project"] }): ReactNode {
  const me = useMe();
  const workspace = useWorkspace();
  const navigate = useNavigate();
  const isPersonal = !project.created_at;
  if (isPersonal || project.owner !== me.who) return null;
  return (
    <RowMenu
      of={project.name}
      actions={[
        {
          label: "Rename or share",
          icon: Share2,
          dialog: (close) => <ProjectDialog edited={project} onClose={close} />,
        },
        removal({
          verb: "Delete",
          name: project.name,
          warning: "Its files and its chats are lost, also for those that it is shared with.",
          remove: async () => {
            await workspace.request("DELETE", "/projects/{project}", {
              path: { project: project.id },
            });
            navigate("/projects", { replace: true });
          },
        }),
      ]}
    />
  );
}
