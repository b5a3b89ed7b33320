import type { Schemas } from "@tenon/client";
import { LockKeyhole } from "lucide-react";
import type { ReactNode } from "react";
import { useRights, useWorkspaceQuery } from "#host";
import { Badge, Empty, Loaded, Page, plural, Table, Time } from "#ui";
import { AddButton, Named, Names, WhileAdding } from "../../manage/index.ts";
import { SecretActions } from "./secret-actions.tsx";
import { SecretDialog } from "./secret-dialog.tsx";

type Secret = Schemas["SecretSummary"];

export default function SecretsPage(): ReactNode {
  const can = useRights();
  const secrets = useWorkspaceQuery(["secrets"], (workspace, signal) =>
    workspace.request("GET", "/secrets", { signal }),
  );
  return (
    <Page
      title="Secrets"
      description="Plugins and models use these keys without holding them. No value is ever shown again."
      actions={can.manage && <AddButton label="Add secret" primary />}
    >
      <Loaded query={secrets}>
        {({ secrets }) => (
          <>
            <SecretTable secrets={secrets} />
            {can.manage && (
              <WhileAdding>{(close) => <SecretDialog all={secrets} onClose={close} />}</WhileAdding>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function kind({ terms, values }: Secret): string {
  const what = terms.oauth ? "OAuth" : "key";
  return terms.personal ? `Personal ${what}, ${plural(values, "value")}` : `Shared ${what}`;
}

function SecretTable({ secrets }: { secrets: Secret[] }): ReactNode {
  const can = useRights();
  const { data } = useWorkspaceQuery(["models"], (workspace, signal) =>
    workspace.request("GET", "/models", { signal }),
  );
  const users = ({ name, plugins }: Secret): string[] => [
    ...plugins,
    ...(data?.models ?? []).flatMap((model) =>
      model.settings.secret === name ? `model:${model.name}` : [],
    ),
  ];
  return (
    <Table
      label="Secrets"
      rows={secrets}
      rowKey={({ name }) => name}
      empty={
        <Empty
          icon={LockKeyhole}
          title="No secrets yet"
          action={can.manage && <AddButton label="Add a secret" />}
        >
          The host adds a secret to a request as it leaves, and only for the hosts that you name.
        </Empty>
      }
      columns={[
        {
          header: "Name",
          cell: (secret) => (
            <Named
              name={secret.name}
              badge={
                !secret.ready && (
                  <Badge tone="warning">
                    {secret.terms.oauth ? "Not connected" : "Needs your value"}
                  </Badge>
                )
              }
            >
              {kind(secret)}
            </Named>
          ),
        },
        {
          header: "Sent to",
          cell: ({ terms }) => (
            <>
              <Names names={terms.hosts ?? []} />{" "}
              {terms.in_sandbox && <Badge tone="warning">Sandboxes get the real value</Badge>}
            </>
          ),
        },
        {
          header: "Sent as",
          hideOnPhone: true,
          cell: ({ terms }) =>
            terms.query ? `?${terms.query}=` : (terms.header ?? "The usual headers"),
        },
        {
          header: "Used by",
          cell: (secret) => <Names names={users(secret)} none={data && "Nothing"} />,
        },
        { header: "Changed", cell: ({ updated_at }) => <Time at={updated_at} /> },
        { header: "Actions", kind: "actions", cell: (secret) => <SecretActions secret={secret} /> },
      ]}
    />
  );
}
