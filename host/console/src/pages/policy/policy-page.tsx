import type { Schemas } from "@tenon/client";
import { Pencil, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useRights, useWorkspace, useWorkspaceQuery } from "#host";
import { Badge, Empty, Loaded, Page, Table } from "#ui";
import { AddButton, Names, RowMenu, removal, WhileAdding } from "../../manage/index.ts";
import { RuleDialog } from "./rule-dialog.tsx";

const BADGES: Record<Schemas["Policy"], ReactNode> = {
  allow: <Badge tone="success">Allow</Badge>,
  ask: <Badge tone="warning">Ask</Badge>,
  deny: <Badge tone="danger">Deny</Badge>,
};

export default function PolicyPage(): ReactNode {
  const can = useRights();
  const policy = useWorkspaceQuery(["policy"], (workspace, signal) =>
    workspace.request("GET", "/policy", { signal }),
  );
  return (
    <Page
      title="Policy"
      description="Whether tools may be called. A tool's own name beats any pattern, and a longer pattern beats a shorter."
      actions={can.manage && <AddButton label="Add rule" primary />}
    >
      <Loaded query={policy}>{({ rules }) => <RuleTable rules={rules} />}</Loaded>
      {can.manage && <WhileAdding>{(close) => <RuleDialog onClose={close} />}</WhileAdding>}
    </Page>
  );
}

function RuleTable({ rules }: { rules: Schemas["Rule"][] }): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  return (
    <Table
      label="Rules"
      rows={rules}
      rowKey={({ tools }) => tools}
      empty={
        <Empty
          icon={ShieldCheck}
          title="Every tool is allowed"
          action={can.manage && <AddButton label="Add a rule" />}
        >
          A rule can deny some, or have a person approve each of their calls.
        </Empty>
      }
      columns={[
        { header: "Tools", cell: ({ tools }) => <span className="mono">{tools}</span> },
        { header: "Policy", cell: ({ policy }) => BADGES[policy] },
        {
          header: "Decides",
          cell: ({ decides }) => <Names names={decides} none="No tool at present" />,
        },
        can.manage && {
          header: "Actions",
          kind: "actions",
          cell: (rule) => (
            <RowMenu
              of={rule.tools}
              actions={[
                {
                  label: "Edit",
                  icon: Pencil,
                  dialog: (close) => <RuleDialog edited={rule} onClose={close} />,
                },
                removal({
                  verb: "Remove",
                  name: rule.tools,
                  warning:
                    "The next rule that matches decides its tools. With none, they are allowed.",
                  remove: () =>
                    workspace.request("DELETE", "/policy/{tools}", { path: { tools: rule.tools } }),
                }),
              ]}
            />
          ),
        },
      ]}
    />
  );
}
