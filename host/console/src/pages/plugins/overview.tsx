import type { Schemas } from "@tenon/client";
import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import {
  Badge,
  Card,
  Columns,
  Empty,
  Facts,
  Link,
  Muted,
  Prose,
  Row,
  Section,
  Stack,
  Table,
} from "#ui";
import { aboutDriver } from "../sandboxes/words.ts";
import { Permissions } from "./grant/permissions.tsx";
import { Requests } from "./grant/requests.tsx";
import type { PluginProps } from "./plugin-page.tsx";
import { useTools } from "./queries.ts";

export function Overview({ plugin, enabled }: PluginProps): ReactNode {
  const offered = useTools().data?.tools;
  const tools = enabled
    ? offered?.filter((tool) => enabled.tools.includes(tool.name))
    : plugin.tools.filter((tool) => isForAgents(plugin, tool));
  return (
    <>
      {enabled ? (
        <Granted enabled={enabled} />
      ) : (
        <Card>
          <h2>What it asks for</h2>
          <Requests manifest={plugin.manifest} />
        </Card>
      )}
      {enabled?.is_service && (
        <Section
          title="Service"
          actions={<Link href={`/services/${enabled.name}`}>See its methods</Link>}
        >
          <p>It keeps data of its own here. Only the methods that are for agents are tools.</p>
        </Section>
      )}
      {plugin.driver && (
        <Section title="Sandboxes" actions={enabled && <Link href="/sandboxes">See them</Link>}>
          <p>{aboutDriver(plugin.driver)}</p>
        </Section>
      )}
      {tools && (!plugin.driver || tools.length > 0) && (
        <Section
          title="Tools"
          actions={
            enabled && <Link href={`/activity?name=${enabled.name}_*`}>See their calls</Link>
          }
        >
          <Table
            label="Tools"
            rows={tools}
            rowKey={(tool) => tool.name}
            empty={
              <Empty icon={Wrench} title="No tools">
                {enabled
                  ? "It offers none with this grant, or policy denies them all."
                  : "It lists its tools once it is enabled and has its settings."}
              </Empty>
            }
            columns={[
              {
                header: "Tool",
                cell: ({ name }) => (
                  <code>
                    {enabled ? <Link href={`/playground?tool=${name}`}>{name}</Link> : name}
                  </code>
                ),
              },
              { header: "About", cell: (tool) => <Prose text={tool.description} /> },
              tools.some((tool) => tool.read_only || tool.idempotent) && {
                header: "Says it is",
                cell: (tool) => <Hints tool={tool} />,
                hideOnPhone: true,
              },
            ]}
          />
        </Section>
      )}
    </>
  );
}

/** A service exports all its methods, and only these become tools. */
function isForAgents(
  { name, manifest }: PluginProps["plugin"],
  tool: Schemas["ToolSpec"],
): boolean {
  const callers = manifest?.service?.methods?.[tool.name.slice(name.length + 1)];
  return callers?.includes("agent") ?? true;
}

/** The plugin's own word, which nothing checks. */
export function Hints({ tool }: { tool: Schemas["ToolSpec"] }): ReactNode {
  return (
    <Row>
      {tool.read_only ? <Badge>Read-only</Badge> : tool.idempotent && <Badge>Safe to repeat</Badge>}
    </Row>
  );
}

function Granted({ enabled }: { enabled: Schemas["Enabled"] }): ReactNode {
  const settings = Object.entries(enabled.grant.config ?? {});
  return (
    <Columns min={320}>
      <Card>
        <h2>What it may do</h2>
        <Permissions grant={enabled.grant} />
      </Card>
      {enabled.requests.length > 0 && (
        <Card>
          <h2>Asked for, and not granted</h2>
          {enabled.requests.map(({ grant, reason }) => (
            <Stack key={JSON.stringify(grant)} gap={1}>
              <Permissions grant={grant} />
              {reason && (
                <Muted>
                  Its reason:{" "}
                  <q>
                    <Prose text={reason} />
                  </q>
                </Muted>
              )}
            </Stack>
          ))}
        </Card>
      )}
      {settings.length > 0 && (
        <Card>
          <h2>Settings</h2>
          <Facts
            facts={Object.fromEntries(
              settings.map(([key, value]) => [key, <code key={key}>{value}</code>]),
            )}
          />
        </Card>
      )}
    </Columns>
  );
}
