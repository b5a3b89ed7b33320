import type { Schemas } from "@tenon/client";
import { Lock } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useWorkspace, useWorkspaceQuery } from "#host";
import { Checkbox, Empty, Form, Loaded, Notice, Page, useNavigate, useSearchParam } from "#ui";
import { AgentFields } from "./agent-fields.tsx";
import { useCurrentAgent } from "./current-agent.ts";
import { toDefinition, toDraft } from "./draft.ts";
import { agentPath } from "./path.ts";

type Summary = Schemas["AgentSummary"];

export default function EditAgentPage(): ReactNode {
  const { name, query, mayEdit } = useCurrentAgent();
  const [from] = useSearchParam("from");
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
            <FromVersion key={name} agent={agent} base={Number(from) || agent.version} />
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

function FromVersion({ agent, base }: { agent: Summary; base: number }): ReactNode {
  const { name } = agent;
  // Once chosen it stays, so that someone else's save does not empty the form.
  const [number] = useState(base);
  const query = useWorkspaceQuery(
    ["agents", name, "version", number],
    async (workspace, signal) => {
      const call = { path: { name }, query: { before: number + 1 }, signal };
      const [found] = (await workspace.request("GET", "/agents/{name}/versions", call)).versions;
      if (found?.version !== number) throw new Error(`${name} has no version ${number}`);
      return found.definition;
    },
  );
  return (
    <>
      {number !== agent.latest && (
        <Notice>
          This begins from version {number}. The newest is version {agent.latest}.
        </Notice>
      )}
      <Loaded query={query}>{(start) => <EditForm agent={agent} start={start} />}</Loaded>
    </>
  );
}

function EditForm({ agent, start }: { agent: Summary; start: Schemas["Agent"] }): ReactNode {
  const handle = useWorkspace().agent(agent.name);
  const navigate = useNavigate();
  const [draft, setDraft] = useState(() => toDraft(start));
  const [activate, setActivate] = useState(true);
  const page = agentPath(agent.name);
  return (
    <Form
      submit="Save"
      done="Agent saved"
      onSubmit={() => handle.save(toDefinition(draft), { activate })}
      onDone={() => navigate(activate ? page : `${page}?tab=versions`)}
      onCancel={() => navigate(page)}
    >
      <AgentFields draft={draft} onChange={setDraft} />
      <Checkbox
        label="Make it the active version"
        description={`Otherwise new runs go on using version ${agent.version}.`}
        value={activate}
        onChange={setActivate}
      />
    </Form>
  );
}
