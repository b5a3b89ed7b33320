import type { ReactNode } from "react";
import { useRights } from "#host";
import { Checkbox, Section } from "#ui";
import type { Editing } from "./draft.ts";
import { PermissionText, run } from "./permissions.tsx";

interface CommandChoicesProps extends Pick<Editing, "draft" | "edit"> {
  asked: Record<string, string>;
}

/** Where a command was granted in other words than are asked for, both are offered. */
export function CommandChoices({ asked, draft, edit }: CommandChoicesProps): ReactNode {
  const can = useRights();
  const { commands } = draft.grant;
  const had = new Map(Object.entries(draft.had.commands));
  const choose = (name: string, command: string, agreed: boolean): void => {
    const next = { ...commands, [name]: command };
    if (!agreed) delete next[name];
    edit({ commands: next });
  };
  return Object.entries(asked).flatMap(([name, wanted]) =>
    [...new Set([had.get(name) ?? wanted, wanted])].map((command) => (
      <Checkbox
        key={`${name}=${command}`}
        label={<PermissionText {...run(name, command)} />}
        description={
          command === wanted
            ? "Only a host administrator can grant this."
            : "It was granted in these words, and asks for those below in their place."
        }
        isDisabled={!can.manageHost && had.get(name) !== command}
        value={commands[name] === command}
        onChange={(agreed) => choose(name, command, agreed)}
      />
    )),
  );
}

/** Those that it was given and its manifest does not name. They are too weighty to fold away. */
export function UnaskedCommands({ manifest, draft, edit }: Editing): ReactNode {
  const asked = manifest?.capabilities?.process?.commands ?? {};
  const others = Object.entries(draft.had.commands).filter(([name]) => !Object.hasOwn(asked, name));
  if (others.length === 0) return null;
  return (
    <Section title="Without asking, it was allowed to">
      <CommandChoices asked={Object.fromEntries(others)} {...{ draft, edit }} />
    </Section>
  );
}
