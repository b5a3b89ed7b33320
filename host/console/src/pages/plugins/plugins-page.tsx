import type { Schemas } from "@tenon/client";
import { Plus, Puzzle } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRights } from "#host";
import {
  Badge,
  Button,
  type Column,
  DialogButton,
  Empty,
  Link,
  Loaded,
  Muted,
  Page,
  Row,
  Section,
  Table,
  Tabs,
  useNavigate,
} from "#ui";
import { ConsentDialog } from "./grant/consent-dialog.tsx";
import { BriefPermissions } from "./grant/permissions.tsx";
import { InstallDialog } from "./install/install-dialog.tsx";
import { McpServers } from "./mcp/servers.tsx";
import { type Listed, MCP, useEnabled, useInstalled } from "./queries.ts";
import { versionName } from "./version.ts";

export default function PluginsPage(): ReactNode {
  const can = useRights();
  const enabled = useEnabled();
  const installed = useInstalled();
  const isDriver = ({ plugin }: Schemas["Enabled"]): boolean =>
    installed.data?.some((it) => it.name === plugin && it.kind === "driver") ?? false;
  const tabs = (enabled: Schemas["Enabled"][], installed: Listed[]): ReactNode => (
    <Tabs
      label="Kinds of plugin"
      tabs={[
        {
          id: "tools",
          label: "Tools",
          content: (
            <Grantees
              kind="tools"
              enabled={enabled.filter((it) => it.plugin !== MCP && !isDriver(it))}
              installed={installed.filter((it) => it.kind === "tools" && it.name !== MCP)}
            />
          ),
        },
        {
          id: "mcp",
          label: "MCP servers",
          content: <McpServers servers={enabled.filter((it) => it.plugin === MCP)} />,
        },
        {
          id: "drivers",
          label: "Sandbox drivers",
          content: (
            <Grantees
              kind="driver"
              enabled={enabled.filter(isDriver)}
              installed={installed.filter((it) => it.kind === "driver")}
            />
          ),
        },
        {
          id: "others",
          label: "Providers and workflows",
          content: <Others plugins={installed} />,
        },
      ]}
    />
  );
  return (
    <Page
      title="Plugins"
      description="Each runs in a sandbox, and can touch only what this workspace grants it."
      actions={
        can.manageHost && (
          <DialogButton label="Install plugin" icon={Plus} variant="primary">
            {(close) => <InstallDialog onClose={close} />}
          </DialogButton>
        )
      }
    >
      <Loaded query={enabled}>
        {({ plugins }) => <Loaded query={installed}>{(all) => tabs(plugins, all)}</Loaded>}
      </Loaded>
    </Page>
  );
}

const summaryColumns: Column<Listed>[] = [
  {
    header: "Plugin",
    cell: (it) => (
      <Row>
        <Link href={`/plugins/${it.name}`}>{it.name}</Link>
        {it.problem && <Badge tone="danger">Not loaded</Badge>}
      </Row>
    ),
  },
  { header: "About", cell: (it) => it.description },
  {
    header: "Version",
    cell: (it) => <Muted>{it.built_in ? "Built in" : versionName(it)}</Muted>,
    hideOnPhone: true,
  },
];

function Grantees({
  kind,
  enabled,
  installed,
}: {
  kind: "tools" | "driver";
  enabled: Schemas["Enabled"][];
  installed: Listed[];
}): ReactNode {
  const can = useRights();
  const navigate = useNavigate();
  const [enabling, setEnabling] = useState<string>();
  const available = installed.filter(({ name }) => !enabled.some((it) => it.name === name));
  const hasCanary = (name: string): boolean =>
    installed.some((it) => it.name === name && it.canary);
  return (
    <>
      <Section title="Enabled here">
        <Table
          label="Enabled plugins"
          rows={enabled}
          rowKey={(it) => it.name}
          empty={
            <Empty icon={Puzzle} title={`No ${kind === "tools" ? "plugin" : kind} is enabled`}>
              {can.manage ? "Enable one below" : "An admin can enable one"} to{" "}
              {kind === "tools" ? "offer its tools" : "run code"} in this workspace.
            </Empty>
          }
          columns={[
            {
              header: "Plugin",
              cell: (it) => (
                <Row>
                  <Link href={`/plugins/${it.name}`}>{it.name}</Link>
                  {it.plugin !== it.name && <Muted>copy of {it.plugin}</Muted>}
                  {it.problem && <Badge tone="danger">Not working</Badge>}
                  {it.warnings.length > 0 && <Badge tone="warning">Warnings</Badge>}
                </Row>
              ),
            },
            { header: "Granted", cell: (it) => <BriefPermissions grant={it.grant} /> },
            {
              header: "Version",
              cell: (it) => (
                <Row>
                  <Muted>{versionName(it)}</Muted>
                  {it.pinned ? (
                    <Badge>Pinned</Badge>
                  ) : (
                    hasCanary(it.plugin) && <Badge tone="accent">Canary</Badge>
                  )}
                </Row>
              ),
            },
            kind === "tools" && { header: "Tools", kind: "number", cell: (it) => it.tools.length },
          ]}
        />
      </Section>
      {available.length > 0 && (
        <Section title="Available on this host">
          <Table
            label="Available plugins"
            rows={available}
            rowKey={(it) => it.name}
            columns={[
              ...summaryColumns,
              can.manage && {
                header: "Actions",
                kind: "actions",
                cell: (it) => (
                  <Button
                    small
                    aria-label={`Enable ${it.name}`}
                    onPress={() => setEnabling(it.name)}
                  >
                    Enable
                  </Button>
                ),
              },
            ]}
          />
        </Section>
      )}
      {enabling && (
        <ConsentDialog
          plugin={enabling}
          onEnabled={({ name }) => navigate(`/plugins/${name}`)}
          onClose={() => setEnabling(undefined)}
        />
      )}
    </>
  );
}

function Others({ plugins }: { plugins: Listed[] }): ReactNode {
  const table = (kind: Listed["kind"]): ReactNode => (
    <Table
      label={`Installed ${kind}s`}
      rows={plugins.filter((it) => it.kind === kind)}
      rowKey={(it) => it.name}
      columns={summaryColumns}
    />
  );
  return (
    <>
      <Section
        title="Providers"
        description="Each speaks one vendor's API. A model names the one that it uses."
      >
        {table("provider")}
      </Section>
      <Section
        title="Workflows"
        description="Each is a way for an agent to decide on its next step."
      >
        {table("workflow")}
      </Section>
    </>
  );
}
