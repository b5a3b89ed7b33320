import type { ReactNode } from "react";
import { Prose, Section, Stack, TextField } from "#ui";
import { type Editing, grantOf } from "./draft.ts";
import { SecretPicker } from "./secret-picker.tsx";

/** An empty value takes the entry out. */
function withEntry(
  entries: Record<string, string>,
  key: string,
  value: string,
): Record<string, string> {
  const next = { ...entries, [key]: value };
  if (!value) delete next[key];
  return next;
}

/** The settings and secrets that the manifest names. */
export function Settings({ manifest, draft, edit }: Editing): ReactNode {
  const { config, secrets } = draft.grant;
  const settings = Object.entries(manifest?.config ?? {}).toSorted(
    ([, one], [, other]) => Number(other.required) - Number(one.required),
  );
  const variables = Object.entries(manifest?.secrets ?? {});
  if (settings.length + variables.length === 0) return null;
  const label = (name: string, required?: boolean): string =>
    required ? `${name} (required)` : name;
  return (
    <Section title="Settings">
      <Stack>
        {settings.map(([key, setting]) => (
          <TextField
            key={key}
            mono
            label={label(key, setting.required)}
            description={setting.description && <Prose text={setting.description} />}
            placeholder={setting.default ?? undefined}
            isRequired={setting.required && setting.default == null}
            value={config[key] ?? ""}
            onChange={(value) => edit({ config: withEntry(config, key, value) })}
          />
        ))}
        {variables.map(([variable, asked]) => (
          <SecretPicker
            key={variable}
            label={label(variable, asked.required)}
            description={asked.description && <Prose text={asked.description} />}
            isRequired={asked.required}
            suggestion={{ name: variable, hosts: grantOf(manifest, draft).hosts }}
            value={secrets[variable] ?? ""}
            onChange={(name) => edit({ secrets: withEntry(secrets, variable, name) })}
          />
        ))}
      </Stack>
    </Section>
  );
}
