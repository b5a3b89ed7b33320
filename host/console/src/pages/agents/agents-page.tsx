import { Bot, MessageSquare, Plus, WandSparkles } from "lucide-react";
import type { ReactNode } from "react";
import { useRights, useWorkspaceQuery } from "#host";
import { count, Empty, Link, LinkButton, Loaded, Page, Row, Table } from "#ui";
import { AgentBadges } from "./badges.tsx";
import { agentPath } from "./path.ts";

export default function AgentsPage(): ReactNode {
  const can = useRights();
  const query = useWorkspaceQuery(["agents"], (workspace, signal) =>
    workspace.request("GET", "/agents", { signal }),
  );
  const waysToCreate = can.use && (
    <>
      <LinkButton href="/chat?agent=builder" icon={WandSparkles}>
        Ask the builder
      </LinkButton>
      <LinkButton href="/agents/new" icon={Plus} variant="primary">
        New agent
      </LinkButton>
    </>
  );
  const empty = (
    <Empty icon={Bot} title="No agents yet" action={waysToCreate}>
      {can.use
        ? "Write one yourself, or tell the builder what you want and let it write one."
        : "A member of this workspace can create one."}
    </Empty>
  );
  return (
    <Page
      title="Agents"
      description="An agent is a model, instructions, some of the workspace's tools, and limits."
      actions={query.data?.agents.length !== 0 && waysToCreate}
    >
      <Loaded query={query}>
        {({ agents }) => (
          <Table
            label="Agents"
            rows={agents}
            rowKey={(agent) => agent.name}
            empty={empty}
            columns={[
              {
                header: "Name",
                cell: (agent) => (
                  <>
                    <Row>
                      <Link href={agentPath(agent.name)}>{agent.name}</Link>
                      <AgentBadges agent={agent} />
                    </Row>
                    <div className="muted">{agent.definition.description}</div>
                  </>
                ),
              },
              { header: "Model", cell: (agent) => agent.definition.model },
              { header: "Tools", kind: "number", cell: (it) => count(it.available_tools.length) },
              { header: "Version", kind: "number", hideOnPhone: true, cell: (it) => it.version },
              { header: "Created by", hideOnPhone: true, cell: (agent) => agent.created_by },
              can.use && {
                header: "Actions",
                kind: "actions",
                cell: ({ name }) => (
                  <LinkButton
                    small
                    icon={MessageSquare}
                    href={`/chat?agent=${name}`}
                    aria-label={`Chat with ${name}`}
                  >
                    Chat
                  </LinkButton>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}
