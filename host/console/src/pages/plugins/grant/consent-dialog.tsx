import type { Schemas } from "@tenon/client";
import { type ReactNode, useState } from "react";
import { useWorkspace } from "#host";
import { Dialog, Form, Loaded, TextField } from "#ui";
import { useEnabled, usePlugin } from "../queries.ts";
import { Asks } from "./asks.tsx";
import { changeTo } from "./change.ts";
import { UnaskedCommands } from "./command-choices.tsx";
import { draftOf, type Editing, grantOf, settingOf } from "./draft.ts";
import { More } from "./more.tsx";
import { Settings } from "./settings.tsx";

interface ConsentProps {
  plugin: string;
  /** Given to change its grant, and absent to enable it. */
  enabled?: Schemas["Enabled"];
  /** Enables a second copy, under a name of its own. */
  asCopy?: boolean;
  onEnabled?: (enabled: Schemas["Enabled"]) => void;
  onClose: () => void;
}

/** The consent screen. */
export function ConsentDialog(props: ConsentProps): ReactNode {
  const { plugin, enabled, asCopy } = props;
  const workspace = useWorkspace();
  return (
    <Dialog
      wide
      title={
        enabled
          ? `Change what ${enabled.name} may do`
          : `Enable ${asCopy ? "a copy of " : ""}${plugin}`
      }
      description={`In the workspace ${workspace.name}. It gets what you allow here, and nothing else.`}
      onClose={props.onClose}
    >
      <Loaded query={usePlugin(plugin)}>
        {({ manifest }) => <Consent {...props} manifest={manifest} />}
      </Loaded>
    </Dialog>
  );
}

function Consent({
  plugin,
  manifest,
  enabled,
  asCopy,
  onEnabled,
  onClose,
}: ConsentProps & Pick<Editing, "manifest">): ReactNode {
  const workspace = useWorkspace();
  const taken = useEnabled().data?.plugins.map((it) => it.name) ?? [];
  const [before] = useState(enabled);
  const [name, setName] = useState(enabled?.name ?? (asCopy ? "" : plugin));
  const [draft, setDraft] = useState(() => draftOf(manifest, enabled?.grant));
  const [showsMore, setShowsMore] = useState(!manifest);
  const hostFollowsSetting = manifest?.capabilities?.network?.hosts.some(settingOf);
  const editing: Editing = {
    manifest,
    draft,
    edit: (change) => setDraft((it) => ({ ...it, grant: { ...it.grant, ...change } })),
  };
  const save = async (): Promise<Schemas["Enabled"]> => {
    if (asCopy && taken.includes(name))
      throw new Error(`The name \`${name}\` is taken in this workspace.`);
    const grant = grantOf(manifest, draft);
    const body = before ? changeTo(before, grant) : { plugin, grant };
    return workspace.request("POST", "/plugins/{name}", { path: { name }, body });
  };
  return (
    <Form
      submit={before ? "Save grant" : "Allow and enable"}
      done={before ? "Grant saved" : `Enabled ${name}`}
      onSubmit={save}
      onCancel={onClose}
      onDone={(result) => {
        onClose();
        onEnabled?.(result);
      }}
    >
      {asCopy && (
        <TextField
          label="Name"
          description="Its tools begin with this name. It has its own grant and storage."
          mono
          autoFocus
          isRequired
          value={name}
          onChange={setName}
        />
      )}
      {hostFollowsSetting && <Settings {...editing} />}
      <Asks
        {...editing}
        answer={(host, agreed) =>
          setDraft((it) => ({ ...it, answers: new Map(it.answers).set(host, agreed) }))
        }
      />
      <UnaskedCommands {...editing} />
      {!hostFollowsSetting && <Settings {...editing} />}
      <details
        open={showsMore}
        onToggle={(event) => setShowsMore(event.currentTarget.open)}
        // The browser cannot point at a faulty field that is folded away.
        onInvalidCapture={(event) => event.currentTarget.setAttribute("open", "")}
      >
        <summary>More permissions and limits</summary>
        <More {...editing} />
      </details>
    </Form>
  );
}
