import type { Schemas } from "@tenon/client";
import { Plus, RefreshCw, Server, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRights, useWorkspace } from "#host";
import { Badge, Button, Confirm, Empty, Link, Menu, MenuItem, Row, Section, Table } from "#ui";
import { BriefPermissions } from "../grant/permissions.tsx";
import { AcceptDialog } from "./accept-dialog.tsx";
import { AddDialog } from "./add-dialog.tsx";

export function McpServers({ servers }: { servers: Schemas["Enabled"][] }): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const [isAdding, setAdding] = useState(false);
  const [accepting, setAccepting] = useState<Schemas["Enabled"]>();
  const [removing, setRemoving] = useState<string>();
  return (
    <Section
      title="Remote MCP servers"
      description="Another server's tools, under the same grants, policy and records as any plugin's."
      actions={
        can.manage && (
          <Button icon={Plus} onPress={() => setAdding(true)}>
            Add server
          </Button>
        )
      }
    >
      <Table
        label="MCP servers"
        rows={servers}
        rowKey={(it) => it.name}
        empty={
          <Empty icon={Server} title="No MCP servers">
            {can.manage ? "Add" : "An admin can add"} one by its URL. Its tools stay as they were
            first listed, until changes are accepted.
          </Empty>
        }
        columns={[
          {
            header: "Server",
            cell: (it) => (
              <Row>
                <Link href={`/plugins/${it.name}`}>{it.name}</Link>
                {it.problem && <Badge tone="danger">Not working</Badge>}
              </Row>
            ),
          },
          can.manage && { header: "URL", cell: (it) => <code>{it.grant.config?.url}</code> },
          { header: "Granted", cell: (it) => <BriefPermissions grant={it.grant} /> },
          { header: "Tools", kind: "number", cell: (it) => it.tools.length },
          can.manage && {
            header: "Actions",
            kind: "actions",
            cell: (it) => (
              <Menu label={`Actions for ${it.name}`}>
                <MenuItem icon={RefreshCw} onAction={() => setAccepting(it)}>
                  Accept its present tools
                </MenuItem>
                <MenuItem icon={Trash2} danger onAction={() => setRemoving(it.name)}>
                  Remove
                </MenuItem>
              </Menu>
            ),
          },
        ]}
      />
      {isAdding && <AddDialog onClose={() => setAdding(false)} />}
      {accepting && <AcceptDialog server={accepting} onClose={() => setAccepting(undefined)} />}
      {removing && (
        <Confirm
          title={`Remove ${removing}?`}
          submit="Remove"
          done={`Removed ${removing}`}
          onSubmit={() =>
            workspace.request("DELETE", "/plugins/{name}", { path: { name: removing } })
          }
          onClose={() => setRemoving(undefined)}
        >
          <p>Its tools leave this workspace, and its running calls stop.</p>
        </Confirm>
      )}
    </Section>
  );
}
