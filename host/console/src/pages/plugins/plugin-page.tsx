import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useRights } from "#host";
import { Badge, Facts, Loaded, Notice, Page, Sentence, Tabs, useParam } from "#ui";
import { Overview } from "./overview.tsx";
import { PluginActions } from "./plugin-actions.tsx";
import { takesGrant, useEnabled, usePlugin } from "./queries.ts";
import { versionName } from "./version.ts";
import { CanaryNotice, Versions } from "./versions.tsx";

const back = { href: "/plugins", label: "Plugins" };

export interface PluginProps {
  plugin: Schemas["PluginDetails"];
  /** Absent where this workspace does not enable it. */
  enabled?: Schemas["Enabled"];
}

/** The address names a plugin, or a workspace's copy of one. */
export default function PluginPage(): ReactNode {
  const name = useParam("name");
  const all = useEnabled();
  if (!all.data) {
    return (
      <Page title={name} back={back}>
        <Loaded query={all}>{() => null}</Loaded>
      </Page>
    );
  }
  return (
    <Plugin key={name} name={name} enabled={all.data.plugins.find((it) => it.name === name)} />
  );
}

function Plugin({ name, enabled }: { name: string } & Pick<PluginProps, "enabled">): ReactNode {
  const can = useRights();
  const query = usePlugin(enabled?.plugin ?? name);
  const { data } = query;
  const problem = enabled?.problem ?? data?.problem;
  const warnings = new Set(enabled ? enabled.warnings : data?.warnings);
  return (
    <Page
      title={name}
      back={back}
      description={data?.description}
      actions={data && can.manage && <PluginActions plugin={data} enabled={enabled} />}
      badges={
        data && (
          <>
            <Badge>{versionName(enabled ?? data)}</Badge>
            {enabled?.pinned && <Badge>Pinned</Badge>}
            {data.name !== name && <Badge>Copy of {data.name}</Badge>}
            {enabled ? (
              <Badge tone="success">Enabled</Badge>
            ) : (
              takesGrant(data) && <Badge>Not enabled</Badge>
            )}
          </>
        )
      }
    >
      {problem && (
        <Notice tone="danger" title="It is not working">
          <Sentence text={problem} />
        </Notice>
      )}
      {[...warnings].map((warning) => (
        <Notice key={warning} tone="warning">
          <Sentence text={warning} />
        </Notice>
      ))}
      <Loaded query={query}>
        {(plugin) => (
          <>
            <CanaryNotice plugin={plugin} />
            <Tabs
              label="Plugin"
              tabs={[
                takesGrant(plugin) && {
                  id: "overview",
                  label: "Overview",
                  content: <Overview plugin={plugin} enabled={enabled} />,
                },
                {
                  id: "versions",
                  label: "Versions",
                  content: <Versions plugin={plugin} enabled={enabled} />,
                },
                { id: "component", label: "Component", content: <Component plugin={plugin} /> },
              ]}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Component({ plugin }: PluginProps): ReactNode {
  const lines = (names: string[]): ReactNode =>
    names.length > 0 &&
    names.map((name) => (
      <div key={name} className="mono">
        {name}
      </div>
    ));
  return (
    <Facts
      facts={{
        Digest: <code>{plugin.digest}</code>,
        Signer: plugin.signer === "none" ? "Not signed" : <code>{plugin.signer}</code>,
        Source: plugin.built_in
          ? "Built in"
          : plugin.origin && `${plugin.origin.wanted} in ${plugin.origin.catalog}`,
        "Enabled in": plugin.workspaces.join(", "),
        Services: plugin.services.map((it) => it.name).join(", "),
        Exports: lines(plugin.contracts),
        Imports: lines(plugin.imports),
      }}
    />
  );
}
