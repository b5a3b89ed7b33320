import type { Schemas } from "@tenon/client";
import { Cpu } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRights, useWorkspace } from "#host";
import { Empty, Form, LinkButton, Loaded, Page, TextField, useNavigate } from "#ui";
import { AgentFields, useChatModels } from "./agent-fields.tsx";
import { toDefinition, toDraft } from "./draft.ts";
import { agentPath } from "./path.ts";

export default function NewAgentPage(): ReactNode {
  const can = useRights();
  const add = can.manage && (
    <LinkButton href="/models?add=1" variant="primary">
      Add a model
    </LinkButton>
  );
  return (
    <Page title="New agent" back={{ href: "/agents", label: "Agents" }} narrow>
      <Loaded query={useChatModels()}>
        {([model]) =>
          model ? (
            <NewAgentForm model={model} />
          ) : (
            <Empty icon={Cpu} title="An agent needs a model" action={add}>
              This workspace has none yet. {can.manage || "An admin can add one."}
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function NewAgentForm({ model }: Pick<Schemas["Agent"], "model">): ReactNode {
  const workspace = useWorkspace();
  const navigate = useNavigate();
  const [name, setName] = useState("");
  const [draft, setDraft] = useState(() => toDraft({ model }));
  return (
    <Form
      submit="Create agent"
      done="Agent created"
      onSubmit={() =>
        workspace.request("POST", "/agents", { body: { name, ...toDefinition(draft) } })
      }
      onDone={(agent) => navigate(agentPath(agent.name), { replace: true })}
      onCancel={() => navigate("/agents")}
    >
      <TextField
        label="Name"
        description="Lower-case letters, digits and hyphens. It cannot be changed."
        mono
        isRequired
        autoFocus
        value={name}
        onChange={setName}
      />
      <AgentFields draft={draft} onChange={setDraft} />
    </Form>
  );
}
