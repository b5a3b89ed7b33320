import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useRights, useWorkspaceQuery } from "#host";
import { Checkbox, Columns, NumberField, Select, Stack, TextField } from "#ui";
import type { Draft } from "./draft.ts";
import { ToolsField } from "./tools-field.tsx";
import { VoiceFields } from "./voice-fields.tsx";

export function useChatModels(): UseQueryResult<string[]> {
  return useWorkspaceQuery(["agents", "+models"], async (workspace, signal) => {
    const { models } = await workspace.request("GET", "/models", { signal });
    return models.filter(({ abilities }) => abilities.includes("chat")).map(({ name }) => name);
  });
}

interface FieldsProps {
  draft: Draft;
  onChange: (draft: Draft) => void;
}

export function AgentFields({ draft, onChange }: FieldsProps): ReactNode {
  const can = useRights();
  const models = useChatModels().data ?? [];
  const set = (change: Partial<Draft>): void => onChange({ ...draft, ...change });
  return (
    <>
      <Select
        label="Model"
        isRequired
        options={models}
        value={draft.model}
        onChange={(model) => set({ model })}
      />
      <TextField
        label="Description"
        description="One line, for lists and for its tool."
        value={draft.description ?? ""}
        onChange={(description) => set({ description })}
      />
      <TextField
        label="Instructions"
        description="The model reads these before every conversation."
        rows={7}
        value={draft.instructions ?? ""}
        onChange={(instructions) => set({ instructions })}
      />
      <ToolsField value={draft.tools ?? []} onChange={(tools) => set({ tools })} />
      <VoiceFields value={draft.voice} onChange={(voice) => set({ voice })} />
      <details>
        <summary>Workflow, limits and more</summary>
        <Stack>
          <Columns min={240}>
            <TextField
              label="Workflow"
              description={
                <>
                  <code>chat</code> is the tool loop. <code>plan</code> adds plans, sub-agents and
                  questions.
                </>
              }
              placeholder="chat"
              mono
              value={draft.workflow ?? ""}
              onChange={(workflow) => set({ workflow })}
            />
            <TextField
              label="Workflow's config"
              description={'JSON, as in {"parallel": false}.'}
              rows={1}
              mono
              value={draft.config}
              onChange={(config) => set({ config })}
            />
            <NumberField
              label="Most steps in a run"
              description="Replies of the model, with those of its sub-agents."
              placeholder="50"
              minValue={1}
              step={1}
              value={draft.max_steps}
              onChange={(max_steps) => set({ max_steps })}
            />
            <NumberField
              label="Most dollars for a run"
              description="It needs a model with prices."
              placeholder="No limit"
              minValue={0}
              value={draft.max_cost}
              onChange={(max_cost) => set({ max_cost })}
            />
            <TextField
              label="First tool"
              description="One that the model has to call first in each run."
              mono
              value={draft.first_tool ?? ""}
              onChange={(first_tool) => set({ first_tool })}
            />
          </Columns>
          <Checkbox
            label="Give threads a title"
            description="One more request to the model, after a thread's first run."
            value={draft.titles ?? true}
            onChange={(titles) => set({ titles })}
          />
          {can.manage && (
            <Checkbox
              label="Offer it as a tool"
              description="On MCP and REST, and to other agents. Only admins can then change it."
              value={draft.as_tool ?? false}
              onChange={(as_tool) => set({ as_tool })}
            />
          )}
        </Stack>
      </details>
    </>
  );
}
