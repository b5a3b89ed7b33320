import type { ReactNode } from "react";
import { useRights } from "#host";
import { Checkbox, Columns, ListField, Notice, NumberField, Select, Stack, TextField } from "#ui";
import { OtherHosts } from "./asks.tsx";
import type { Editing } from "./draft.ts";
import { Pairs } from "./pairs.tsx";

const MIB = 2 ** 20;

const LIMITS = [
  { key: "timeout_ms", label: "Time for a call (s)", unit: 1000, usual: "30" },
  { key: "memory_bytes", label: "Memory (MiB)", unit: MIB, usual: "256" },
  { key: "write_bytes", label: "Writes in a call (MiB)", unit: MIB, usual: "1,024" },
] as const;

/** The rest of a grant: all that the manifest does not ask for. */
export function More(editing: Editing): ReactNode {
  const { manifest, edit } = editing;
  const { grant } = editing.draft;
  const runsScripts = grant.sandboxes.length > 0 || Boolean(manifest?.driver);
  return (
    <Stack>
      {!manifest?.capabilities?.network && <OtherHosts {...editing} />}
      <Files {...editing} />
      <Columns>
        <ListField
          label="Tools it may call"
          placeholder="none"
          value={grant.tools}
          onChange={(tools) => edit({ tools })}
        />
        <ListField
          label="Models it may ask"
          placeholder="none"
          value={grant.models}
          onChange={(models) => edit({ models })}
        />
      </Columns>
      <Columns>
        <ListField
          label="Sandboxes it may use"
          description="Kinds or drivers, in the order to try them"
          placeholder="none"
          value={grant.sandboxes}
          onChange={(sandboxes) => edit({ sandboxes })}
        />
        <ListField
          label="Offer only these of its tools"
          placeholder="all"
          value={grant.only}
          onChange={(only) => edit({ only })}
        />
      </Columns>
      {(manifest?.service || editing.draft.had.events.length > 0) && (
        <ListField
          label="Events it may hear"
          description="Beside its own, as SERVICE:TOPIC"
          placeholder="none"
          value={grant.events}
          onChange={(events) => edit({ events })}
        />
      )}
      <Columns>
        {LIMITS.map(({ key, label, unit, usual }) => (
          <NumberField
            key={key}
            label={label}
            placeholder={key === "timeout_ms" && runsScripts ? "600" : usual}
            minValue={0}
            value={grant[key] && grant[key] / unit}
            onChange={(amount) =>
              edit({ [key]: amount === undefined ? null : Math.round(amount * unit) })
            }
          />
        ))}
      </Columns>
      <Pairs
        noun="setting"
        placeholders={["name", "value"]}
        except={Object.keys(manifest?.config ?? {})}
        entries={grant.config}
        onChange={(config) => edit({ config })}
      />
      <Pairs
        noun="secret"
        placeholders={["VARIABLE", "SECRET_NAME"]}
        except={Object.keys(manifest?.secrets ?? {})}
        entries={grant.secrets}
        onChange={(secrets) => edit({ secrets })}
      />
    </Stack>
  );
}

function Files({ manifest, draft: { grant }, edit }: Editing): ReactNode {
  const can = useRights();
  const { folder } = grant;
  const kind = !folder ? "whole" : "mount" in folder ? "mount" : "subfolder";
  const path = !folder ? "" : "mount" in folder ? folder.mount : folder.subfolder;
  const place = (kind: string, path: string): void =>
    edit({
      folder: kind === "whole" ? null : kind === "mount" ? { mount: path } : { subfolder: path },
    });
  const isAsked = Boolean(manifest?.capabilities?.files);
  if (isAsked && !grant.files) return null;
  return (
    <>
      <Columns>
        {!isAsked && (
          <Select
            label="Files"
            value={grant.files ?? ""}
            onChange={(access) => edit({ files: access || null })}
            options={[
              { value: "", label: "None" },
              { value: "read", label: "Read" },
              { value: "write", label: "Read, change and delete" },
            ]}
          />
        )}
        {grant.files && (
          <Select
            label="Folder"
            value={kind}
            onChange={(next) => place(next, "")}
            options={[
              { value: "whole", label: "The whole workspace" },
              { value: "subfolder", label: "A folder in the workspace" },
              ...(can.manageHost || kind === "mount"
                ? [{ value: "mount", label: "A folder on the host's machine" }]
                : []),
            ]}
          />
        )}
        {grant.files && folder && (
          <TextField
            label="Path"
            mono
            isRequired
            placeholder={kind === "mount" ? "/srv/project" : "reports"}
            value={path}
            onChange={(next) => place(kind, next)}
          />
        )}
      </Columns>
      {grant.files && kind === "mount" && (
        <>
          <Notice tone="warning" title="Privileged">
            This folder is outside the workspace. To write there is to change whatever runs from it.
          </Notice>
          <Checkbox
            label="Show .env files, which often hold keys"
            value={grant.dotenv}
            onChange={(dotenv) => edit({ dotenv })}
          />
          <Checkbox
            label="Allow changes to .git"
            value={grant.git_write}
            onChange={(git_write) => edit({ git_write })}
          />
        </>
      )}
    </>
  );
}
