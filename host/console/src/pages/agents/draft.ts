import type { Schemas } from "@tenon/client";

type Agent = Schemas["Agent"];

/** An agent while it is in the form. Its config is JSON that may not be valid yet. */
export type Draft = Omit<Agent, "config"> & { config: string };

export function toDraft({ config, ...rest }: Agent): Draft {
  return { tools: ["*"], ...rest, config: config ? JSON.stringify(config, null, 2) : "" };
}

/** The host checks the rest, and names the field that is wrong. */
export function toDefinition({ config, workflow, first_tool, voice, ...rest }: Draft): Agent {
  return {
    ...rest,
    workflow: workflow?.trim() || undefined,
    first_tool: first_tool?.trim() || undefined,
    config: config.trim() ? parseConfig(config) : undefined,
    voice: voice && {
      ...voice,
      name: voice.name?.trim() || undefined,
      language: voice.language?.trim() || undefined,
      recogniser: voice.recogniser || undefined,
      fallback: voice.fallback?.trim() || undefined,
    },
  };
}

function parseConfig(text: string): Agent["config"] {
  try {
    // Every value is a text to the host, but `2` and `false` are what people write.
    return JSON.parse(text, (key, value: unknown) =>
      key && (typeof value === "number" || typeof value === "boolean") ? String(value) : value,
    ) as Agent["config"];
  } catch (cause) {
    throw new Error('The workflow\'s config has to be JSON, as in {"max_depth": 2}.', { cause });
  }
}
