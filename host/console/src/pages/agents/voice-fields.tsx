import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useWorkspaceQuery } from "#host";
import { Checkbox, Columns, Select, TextField } from "#ui";

type Voice = Schemas["Voice"];

interface VoiceFieldsProps {
  value: Voice | null | undefined;
  onChange: (voice: Voice | undefined) => void;
}

export function VoiceFields({ value, onChange }: VoiceFieldsProps): ReactNode {
  return (
    <>
      <Checkbox
        label="Give it a voice"
        description="A device can then talk to it aloud."
        value={Boolean(value)}
        onChange={(isOn) => onChange(isOn ? { transcriber: "", speaker: "" } : undefined)}
      />
      {value && <Settings voice={value} set={(change) => onChange({ ...value, ...change })} />}
    </>
  );
}

interface SettingsProps {
  voice: Voice;
  set: (change: Partial<Voice>) => void;
}

function Settings({ voice, set }: SettingsProps): ReactNode {
  const { data } = useWorkspaceQuery(["agents", "+voices"], (workspace, signal) =>
    workspace.request("GET", "/models", { signal }),
  );
  const able = (ability: string): string[] =>
    (data?.models ?? []).filter((it) => it.abilities.includes(ability)).map(({ name }) => name);
  return (
    <>
      <Columns min={240}>
        <Select
          label="Transcriber"
          description="The model that turns speech into text."
          isRequired
          options={able("transcribe")}
          value={voice.transcriber}
          onChange={(transcriber) => set({ transcriber })}
        />
        <Select
          label="Speaker"
          description="The model that speaks."
          isRequired
          options={able("speak")}
          value={voice.speaker}
          onChange={(speaker) => set({ speaker })}
        />
        <TextField
          label="Language"
          description="The one that it listens for, as in en."
          placeholder="Any"
          mono
          value={voice.language ?? ""}
          onChange={(language) => set({ language })}
        />
        <TextField
          label="Voice"
          description="One of the speaker's voices."
          mono
          value={voice.name ?? ""}
          onChange={(name) => set({ name })}
        />
      </Columns>
      <TextField
        label="Spoken fallback"
        description="What it says when it cannot answer. With none, it beeps."
        value={voice.fallback ?? ""}
        onChange={(fallback) => set({ fallback })}
      />
    </>
  );
}
