import type { Schemas } from "@tenon/client";
import { Lock } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useWorkspace } from "#host";
import { Checkbox, Empty, Form, Loaded, Page, useNavigate } from "#ui";
import { AgentFields } from "./agent-fields.tsx";
import { useCurrentAgent } from "./current-agent.ts";
import { type Draft, toDefinition, toDraft } from "./draft.ts";
import { agentPath } from "./path.ts";

export default function EditAgentPage(): ReactNode {
  const { name, query, mayEdit } = useCurrentAgent();
  return (
    <Page
      title={`Edit ${name}`}
      description="Saving makes a new version. Runs that are under way keep theirs."
      back={{ href: agentPath(name), label: name }}
      narrow
    >
      <Loaded query={query}>
        {(agent) =>
          mayEdit ? (
            <EditForm key={name} agent={agent} />
          ) : (
            <Empty icon={Lock} title="You cannot change this agent">
              Its creator and the admins can, and only admins once it is a tool.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function EditForm({ agent }: { agent: Schemas["AgentSummary"] }): ReactNode {
  const handle = useWorkspace().agent(agent.name);
  const navigate = useNavigate();
  const [edited, setEdited] = useState<Draft>();
  const [activate, setActivate] = useState(true);
  // Until the first key, it follows the host: what was cached may be an older version.
  const draft = edited ?? toDraft(agent.definition);
  const page = agentPath(agent.name);
  return (
    <Form
      submit="Save"
      done="Agent saved"
      onSubmit={() => handle.save(toDefinition(draft), { activate })}
      onDone={() => navigate(activate ? page : `${page}?tab=versions`)}
      onCancel={() => navigate(page)}
    >
      <AgentFields draft={draft} onChange={setEdited} />
      <Checkbox
        label="Make it the active version"
        description={`Otherwise new runs go on using version ${agent.version}.`}
        value={activate}
        onChange={setActivate}
      />
    </Form>
  );
}
