import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useWorkspaceQuery } from "#host";
import { Checkbox, Columns, Select, TextField } from "#ui";
import { useServices } from "../../services/index.ts";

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
        description="People can then talk to it aloud, in the chat or through a device."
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
  const recognisers = (useServices().data ?? [])
    .filter(({ methods }) => methods.some(({ name }) => name === "identify"))
    .map(({ name }) => name);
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
        <Select
          label="Recogniser"
          description="A service that tells who is speaking, such as voiceprint."
          options={[{ value: "", label: "None" }, ...recognisers]}
          value={voice.recogniser ?? ""}
          onChange={(recogniser) => set({ recogniser })}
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
