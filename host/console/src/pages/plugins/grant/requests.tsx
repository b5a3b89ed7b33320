import type { ReactNode } from "react";
import { type Manifest, settingOf } from "./draft.ts";
import { Permissions } from "./permissions.tsx";

/** All that a manifest asks for, before there is a grant to go by. */
export function Requests({ manifest }: { manifest: Manifest }): ReactNode {
  const { network, files, tools, models, sandboxes, events, process } =
    manifest?.capabilities ?? {};
  const host = (asked: string): string =>
    settingOf(asked) ? `<its setting ${settingOf(asked)}>` : asked;
  return (
    <Permissions
      grant={{
        hosts: network?.hosts.map(host) ?? [],
        files: files?.access ?? null,
        tools: tools?.names ?? [],
        models: models?.names ?? [],
        sandboxes: sandboxes?.names ?? [],
        events: events?.names ?? [],
        commands: process?.commands ?? {},
        secrets: Object.fromEntries(
          Object.keys(manifest?.secrets ?? {}).map((name) => [name, name]),
        ),
      }}
    />
  );
}
