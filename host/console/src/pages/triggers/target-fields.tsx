import type { ReactNode } from "react";
import { useRights, useWorkspaceQuery } from "#host";
import { Columns, Loaded, type Option, Select, TextField } from "#ui";
import type { Draft } from "../../manage/index.ts";
import type { TriggerDraft } from "./trigger-draft.ts";

const TARGETS: Option<TriggerDraft["target"]>[] = [
  { value: "agent", label: "Start an agent" },
  { value: "tool", label: "Call a tool" },
  { value: "url", label: "Send a webhook" },
];

interface FieldsProps {
  draft: Draft<TriggerDraft>;
}

export function TargetFields({ draft }: FieldsProps): ReactNode {
  const can = useRights();
  const { target } = draft.values;
  return (
    <>
      <Select
        label="Then"
        options={TARGETS.filter(({ value }) => can.manage || value !== "url")}
        {...draft.field("target")}
      />
      {target === "agent" && <AgentFields draft={draft} />}
      {target === "tool" && <ToolFields draft={draft} />}
      {target === "url" && (
        <TextField label="URL" type="url" mono isRequired {...draft.field("url")} />
      )}
    </>
  );
}

function AgentFields({ draft: { field } }: FieldsProps): ReactNode {
  const offer = useWorkspaceQuery(["triggers", "offer", "agents"], (workspace, signal) =>
    Promise.all([workspace.agents({ signal }), workspace.request("GET", "/projects", { signal })]),
  );
  return (
    <>
      <Loaded query={offer}>
        {([agents, { projects }]) => (
          <Columns min={130}>
            <Select
              label="Agent"
              options={agents.map(({ name }) => name)}
              isRequired
              {...field("agent")}
            />
            <Select
              label="Project"
              options={projects.map(({ id, name, created_at }) => ({
                value: created_at ? id : "",
                label: name,
              }))}
              {...field("project")}
            />
          </Columns>
        )}
      </Loaded>
      <TextField label="Message" rows={2} isRequired {...field("message")} />
    </>
  );
}

function ToolFields({ draft: { field } }: FieldsProps): ReactNode {
  const tools = useWorkspaceQuery(["triggers", "offer", "tools"], (workspace, signal) =>
    workspace.tools.list({ signal }),
  );
  return (
    <>
      <Loaded query={tools}>
        {(tools) => (
          <Select
            label="Tool"
            options={tools.map(({ name }) => name)}
            isRequired
            {...field("tool")}
          />
        )}
      </Loaded>
      <TextField
        label="Arguments"
        description={`JSON. What a webhook or an event brings replaces \${payload} in any string.`}
        rows={3}
        mono
        {...field("arguments")}
      />
    </>
  );
}
