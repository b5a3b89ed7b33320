import type { Message, Schemas } from "@tenon/client";
import { Cpu, MessagesSquare } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRights, useWorkspace, useWorkspaceQuery } from "#host";
import { Empty, LinkButton, Loaded, Select, useNavigate, useSearchParam } from "#ui";
import { BUILDER } from "./builder.ts";
import styles from "./chat.module.css";
import { Composer } from "./composer/composer.tsx";
import { Pane, type PaneProps } from "./pane.tsx";
import { useProjects } from "./queries.ts";
import { useThreadLinks } from "./threads/links.ts";

const ABOUT_BUILDER = "Describe the agent that you want. The builder writes it, or improves one.";

interface Choices {
  agents: Schemas["AgentSummary"][];
  models: string[];
}

export function NewThread({ listButton }: PaneProps): ReactNode {
  const can = useRights();
  return (
    <Pane listButton={listButton} title={can.use ? "New chat" : "Chat"}>
      <div className={styles.body}>
        {can.use ? (
          <Start />
        ) : (
          <Empty icon={MessagesSquare} title="Choose a thread to read">
            As a viewer, you can read the threads of projects that are shared with you.
          </Empty>
        )}
      </div>
    </Pane>
  );
}

function Start(): ReactNode {
  const can = useRights();
  const choices = useWorkspaceQuery(["chat", "choices"], async (workspace, signal) => {
    const [agents, { models }] = await Promise.all([
      workspace.agents({ signal }),
      workspace.request("GET", "/models", { signal }),
    ]);
    const chatting = models.filter(({ abilities }) => abilities.includes("chat"));
    return { agents, models: chatting.map(({ name }) => name) };
  });
  const add = can.manage && (
    <LinkButton href="/models?add=1" variant="primary">
      Add a model
    </LinkButton>
  );
  return (
    <Loaded query={choices}>
      {({ agents, models }) =>
        models.length > 0 ? (
          <FirstMessage agents={agents} models={models} />
        ) : (
          <Empty icon={Cpu} title="A chat needs a model" action={add}>
            This workspace has none yet. {can.manage || "An admin can add one."}
          </Empty>
        )
      }
    </Loaded>
  );
}

function FirstMessage({ agents, models }: Choices): ReactNode {
  const workspace = useWorkspace();
  const navigate = useNavigate();
  const linkTo = useThreadLinks();
  const projects = useProjects().data ?? [];
  const [chosenAgent, setAgent] = useSearchParam("agent");
  const [chosenProject, setProject] = useSearchParam("project");
  const [model, setModel] = useState(models[0] ?? "");
  const agent = chosenAgent || (agents[0]?.name ?? BUILDER);
  const isBuilder = agent === BUILDER;
  const about = agents.find(({ name }) => name === agent)?.definition.description;

  const start = async (message?: Message): Promise<string> => {
    const settings = { project: chosenProject || undefined, model: isBuilder ? model : undefined };
    const thread = await workspace.agent(agent).start({ ...settings, message });
    navigate(linkTo(thread.id));
    return thread.id;
  };

  return (
    <div className={styles.start}>
      <div>
        <h2>Chat with {isBuilder ? "the builder" : agent}</h2>
        <p className="muted">{isBuilder ? ABOUT_BUILDER : about}</p>
      </div>
      <Composer
        draftName="new"
        placeholder={`Message ${agent}`}
        onSend={start}
        talking={isBuilder ? undefined : { agent, enterThread: start }}
      />
      <div className={styles.settings}>
        <Select
          label="Agent"
          options={[...agents.map(({ name }) => name), BUILDER]}
          value={agent}
          onChange={setAgent}
        />
        {isBuilder && <Select label="Model" options={models} value={model} onChange={setModel} />}
        <Select
          label="Project"
          options={projects.map(({ id, name }) => ({ value: id, label: name }))}
          value={chosenProject || (projects[0]?.id ?? "")}
          onChange={setProject}
        />
      </div>
    </div>
  );
}
