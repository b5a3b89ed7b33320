import type { Schemas } from "@tenon/client";
import { MessageSquare, Pencil, Trash2, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRights, useWorkspace } from "#host";
import {
  Confirm,
  LinkButton,
  Loaded,
  Menu,
  MenuItem,
  Notice,
  Page,
  Sentence,
  Tabs,
  toast,
  useAction,
  useNavigate,
} from "#ui";
import { AgentBadges } from "./badges.tsx";
import { useCurrentAgent } from "./current-agent.ts";
import { Overview } from "./overview.tsx";
import { agentPath } from "./path.ts";
import { Versions } from "./versions.tsx";

export default function AgentPage(): ReactNode {
  const can = useRights();
  const { name, query, mayEdit } = useCurrentAgent();
  const { data } = query;
  return (
    <Page
      title={name}
      description={data?.definition.description}
      back={{ href: "/agents", label: "Agents" }}
      badges={data && <AgentBadges agent={data} />}
      actions={data && can.use && <Actions agent={data} mayEdit={mayEdit} />}
    >
      <Loaded query={query}>
        {(agent) => (
          <>
            {agent.warnings.map((warning) => (
              <Notice key={warning} tone="warning">
                <Sentence text={warning} />
              </Notice>
            ))}
            <Tabs
              label="About this agent"
              tabs={[
                { id: "overview", label: "Overview", content: <Overview agent={agent} /> },
                agent.latest > 0 && {
                  id: "versions",
                  label: "Versions",
                  content: <Versions agent={agent} mayEdit={mayEdit} />,
                },
              ]}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

interface ActionsProps {
  agent: Schemas["AgentSummary"];
  mayEdit: boolean;
}

function Actions({ agent: { name, latest }, mayEdit }: ActionsProps): ReactNode {
  const workspace = useWorkspace();
  const navigate = useNavigate();
  const [isDeleting, setDeleting] = useState(false);
  const call = { path: { name } };
  const rollBack = useAction(async () => {
    const { version } = await workspace.request("POST", "/agents/{name}/rollback", call);
    toast(`Version ${version} is active`);
  });
  const remove = async (): Promise<void> => {
    await workspace.request("DELETE", "/agents/{name}", call);
    navigate("/agents", { replace: true });
  };
  return (
    <>
      {mayEdit && (
        <LinkButton href={`${agentPath(name)}/edit`} icon={Pencil}>
          Edit
        </LinkButton>
      )}
      <LinkButton href={`/chat?agent=${name}`} icon={MessageSquare} variant="primary">
        Chat
      </LinkButton>
      {mayEdit && (
        <Menu label={`More actions for ${name}`}>
          {latest > 1 && (
            <MenuItem icon={Undo2} onAction={() => rollBack.mutate()}>
              Roll back
            </MenuItem>
          )}
          <MenuItem icon={Trash2} danger onAction={() => setDeleting(true)}>
            Delete
          </MenuItem>
        </Menu>
      )}
      {isDeleting && (
        <Confirm
          title={`Delete ${name}?`}
          submit="Delete"
          done="Agent deleted"
          onClose={() => setDeleting(false)}
          onSubmit={remove}
        >
          <p>
            All of its versions will be lost, and its runs fail at their next step. Its threads
            stay.
          </p>
        </Confirm>
      )}
    </>
  );
}
