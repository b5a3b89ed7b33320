import type { Schemas } from "@tenon/client";
import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRights, useWorkspace, useWorkspaceQuery } from "#host";
import { Badge, Empty, Loaded, Muted, Page, Table, Time } from "#ui";
import { AddButton, Named, Names, RowMenu, removal, WhileAdding } from "../../manage/index.ts";
import { TokenDialog } from "./token-dialog.tsx";

export default function TokensPage(): ReactNode {
  const can = useRights();
  const tokens = useWorkspaceQuery(["tokens"], (workspace, signal) =>
    workspace.request("GET", "/tokens", { signal }),
  );
  return (
    <Page
      title="Tokens"
      description={`${can.manage ? "This workspace's" : "Your"} API tokens, for MCP clients, SDKs and scripts.`}
      actions={can.use && <AddButton label="Create token" primary />}
    >
      <Loaded query={tokens}>{({ tokens }) => <TokenTable tokens={tokens} />}</Loaded>
      {can.use && <WhileAdding>{(close) => <TokenDialog onClose={close} />}</WhileAdding>}
    </Page>
  );
}

function TokenTable({ tokens }: { tokens: Schemas["TokenSummary"][] }): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const [now] = useState(Date.now);
  return (
    <Table
      label="Tokens"
      rows={tokens.toReversed()}
      rowKey={({ id }) => id}
      empty={
        <Empty
          icon={KeyRound}
          title="No tokens yet"
          action={can.use && <AddButton label="Create a token" />}
        >
          A program needs one to reach this workspace's tools, models and agents.
        </Empty>
      }
      columns={[
        {
          header: "Name",
          cell: ({ id, name, signing, expires_at }) => (
            <Named
              name={name ?? <Muted>Unnamed</Muted>}
              badge={expires_at && Date.parse(expires_at) < now && <Badge>Expired</Badge>}
            >
              <span className="mono">{id}</span>
              {signing && ", signs requests"}
            </Named>
          ),
        },
        { header: "Role", cell: ({ role }) => role },
        { header: "Reaches", cell: ({ tools }) => <Names names={tools} none="All of its role" /> },
        { header: "Acts for", cell: ({ user }) => user },
        {
          header: "Created",
          hideOnPhone: true,
          cell: ({ created_at }) => <Time at={created_at} />,
        },
        {
          header: "Expires",
          cell: ({ expires_at }) => (expires_at ? <Time at={expires_at} /> : <Muted>Never</Muted>),
        },
        can.use && {
          header: "Actions",
          kind: "actions",
          cell: ({ id, name }) => (
            <RowMenu
              of={name ?? id}
              actions={[
                removal({
                  verb: "Revoke",
                  name: name ?? id,
                  warning:
                    "Its connections and running calls end at once, and so do the end-user tokens that it has minted.",
                  remove: () => workspace.request("DELETE", "/tokens/{id}", { path: { id } }),
                }),
              ]}
            />
          ),
        },
      ]}
    />
  );
}
