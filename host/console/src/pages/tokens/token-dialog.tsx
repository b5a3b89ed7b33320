import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useRights, useWorkspace } from "#host";
import { Checkbox, Columns, ListField, Select, TextField } from "#ui";
import {
  type Disclosed,
  filled,
  MoreFields,
  OnceDialog,
  RoleChoice,
  useDraft,
} from "../../manage/index.ts";

const DAY = 24 * 60 * 60;
const LIVES = [
  { value: "1", label: "In a day" },
  { value: "7", label: "In a week" },
  { value: "30", label: "In 30 days" },
  { value: "90", label: "In 90 days" },
  { value: "365", label: "In a year" },
  { value: "", label: "Never" },
];

interface TokenDraft {
  name: string;
  role: Schemas["Role"];
  days: string;
  tools: string[];
  signing: boolean;
  user: string;
}

export function TokenDialog({ onClose }: { onClose: () => void }): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const { values, field } = useDraft<TokenDraft>({
    name: "",
    role: "member",
    days: "90",
    tools: [],
    signing: false,
    user: "",
  });
  const create = async (): Promise<Disclosed> => {
    const { name, days, user, ...rest } = values;
    const expires_in = days ? Number(days) * DAY : undefined;
    const body = { ...rest, name: filled(name), user: filled(user), expires_in };
    const { token, signing } = await workspace.request("POST", "/tokens", { body });
    const base = `${location.origin}/v1/workspaces/${workspace.name}`;
    return {
      title: "Your new token",
      note: "Copy it now, since it is not shown again.",
      values: signing
        ? { "Signing key": token }
        : { Token: token, "MCP endpoint": `${base}/mcp`, "OpenAI base URL": `${base}/openai` },
    };
  };
  return (
    <OnceDialog title="Create token" submit="Create" onSubmit={create} onClose={onClose}>
      <Columns>
        <TextField label="Name" placeholder="laptop" autoFocus {...field("name")} />
        <Select label="Expires" options={LIVES} {...field("days")} />
      </Columns>
      <RoleChoice {...field("role")} />
      <ListField
        label="Only these tools"
        placeholder="time_*, model:smart, agent:helper"
        description="With any, it reaches those and nothing else."
        {...field("tools")}
      />
      <MoreFields label="More settings">
        <Checkbox
          label="A signing key"
          description="It signs each request, and is never sent itself."
          {...field("signing")}
        />
        {can.manageHost && (
          <TextField label="Acts for" description="A person, if not you" mono {...field("user")} />
        )}
      </MoreFields>
    </OnceDialog>
  );
}
