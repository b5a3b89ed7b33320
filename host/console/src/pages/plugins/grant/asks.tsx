import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useRights } from "#host";
import { Checkbox, Choice, ListField, Prose, Section } from "#ui";
import { CommandChoices } from "./command-choices.tsx";
import { askedHosts, type Editing, isAgreed, settingOf } from "./draft.ts";
import styles from "./grant.module.css";
import { isPrivate } from "./hosts.ts";
import { PermissionText, permissions } from "./permissions.tsx";

interface AsksProps extends Editing {
  answer: (host: string, agreed: boolean) => void;
}

/** What the manifest asks for and why, each part of which can be refused. */
export function Asks({ manifest, draft, edit, answer }: AsksProps): ReactNode {
  const can = useRights();
  const { network, files, tools, models, sandboxes, events, process } =
    manifest?.capabilities ?? {};
  const { grant } = draft;
  if (!network && !files && !tools && !models && !sandboxes && !events && !process) {
    return (
      <p>
        {manifest
          ? "It asks for no network, files, tools, models, sandboxes, events or commands."
          : "It has no manifest, so it asks for nothing. If it is refused something, Activity will say what."}
      </p>
    );
  }
  const hosts = askedHosts(manifest, grant.config);
  const settings = network?.hosts.map(settingOf).filter(Boolean) ?? [];
  const names = (key: "tools" | "models" | "sandboxes" | "events", asked: string[]): ReactNode =>
    asked.map((name) => (
      <Checkbox
        key={name}
        label={<InWords grant={{ [key]: [name] }} />}
        value={grant[key].includes(name)}
        onChange={(agreed) =>
          edit({ [key]: agreed ? [...grant[key], name] : grant[key].filter((it) => it !== name) })
        }
      />
    ));
  return (
    <Section title="It asks to">
      <div className={styles.asks}>
        {network && (
          <Ask reason={network.reason}>
            {hosts.map((host) => {
              const isBarred = isPrivate(host) && !can.manageHost && !draft.answers.has(host);
              return (
                <Checkbox
                  key={host}
                  label={<InWords grant={{ hosts: [host] }} />}
                  description={isPrivate(host) && "Only a host administrator can grant this."}
                  isDisabled={isBarred}
                  value={isAgreed(draft, host)}
                  onChange={(agreed) => answer(host, agreed)}
                />
              );
            })}
            {hosts.length === 0 && (
              <span>
                Reach the address in its setting <code>{settings.join(", ")}</code>
              </span>
            )}
            {(grant.hosts.length > 0 || !hosts.includes("*") || !isAgreed(draft, "*")) && (
              <OtherHosts {...{ manifest, draft, edit }} />
            )}
          </Ask>
        )}
        {files && (
          <Ask reason={files.reason}>
            <Choice
              label="Files"
              hideLabel
              value={grant.files ?? "none"}
              onChange={(access) => edit({ files: access === "none" ? null : access })}
              options={[
                ...(files.access === "write" || grant.files === "write"
                  ? [{ value: "write", label: "Read, change and delete files" } as const]
                  : []),
                { value: "read", label: "Only read files" },
                { value: "none", label: "No files" },
              ]}
            />
            {grant.files && grant.folder && (
              <InWords grant={{ files: grant.files, folder: grant.folder }} />
            )}
          </Ask>
        )}
        {tools && <Ask reason={tools.reason}>{names("tools", tools.names)}</Ask>}
        {models && <Ask reason={models.reason}>{names("models", models.names)}</Ask>}
        {sandboxes && (
          <Ask reason={sandboxes.reason}>
            {names("sandboxes", [...new Set([...sandboxes.names, ...draft.had.sandboxes])])}
          </Ask>
        )}
        {events && (
          <Ask reason={events.reason}>
            {names("events", [...new Set([...events.names, ...draft.had.events])])}
          </Ask>
        )}
        {process && (
          <Ask reason={process.reason}>
            <CommandChoices asked={process.commands} {...{ draft, edit }} />
          </Ask>
        )}
      </div>
    </Section>
  );
}

function Ask({ reason, children }: { reason: string; children: ReactNode }): ReactNode {
  return (
    <div className={styles.ask}>
      {children}
      <p>
        Its reason:{" "}
        <q>
          <Prose text={reason} />
        </q>
      </p>
    </div>
  );
}

function InWords({ grant }: { grant: Schemas["Grant"] }): ReactNode {
  return permissions(grant).map((part) => <PermissionText key={part.text} {...part} />);
}

export function OtherHosts({ draft: { grant }, edit }: Editing): ReactNode {
  const privileged = grant.hosts.filter(isPrivate);
  return (
    <ListField
      label="Hosts of your choice"
      rows={1}
      placeholder="api.example.com, *.example.org"
      description={privileged.length > 0 && <InWords grant={{ hosts: privileged }} />}
      value={grant.hosts}
      onChange={(hosts) => edit({ hosts })}
    />
  );
}
