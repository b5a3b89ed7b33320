import { KeyRound, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspace, useWorkspaceQuery } from "#host";
import { count, DialogButton, Empty, Loaded, Muted, Section, Table, Time } from "#ui";
import { Breakable, Named, Names, RowMenu, removal } from "../../manage/index.ts";
import { RegistrationDialog } from "./registration-dialog.tsx";

export function Registrations(): ReactNode {
  const workspace = useWorkspace();
  const query = useWorkspaceQuery(
    ["registrations"],
    (workspace, signal) => workspace.request("GET", "/registrations", { signal }),
    { refetchInterval: 30_000 },
  );
  return (
    <Section
      title="Registration tokens"
      description="A device that has one joins by itself, with no code."
      actions={
        <DialogButton label="Create token" icon={Plus}>
          {(close) => <RegistrationDialog onClose={close} />}
        </DialogButton>
      }
    >
      <Loaded query={query}>
        {({ registrations }) => (
          <Table
            label="Registration tokens"
            rows={registrations}
            rowKey={({ id }) => id}
            empty={<Empty icon={KeyRound} title="No registration tokens" />}
            columns={[
              {
                header: "Id",
                cell: ({ id }) => <Named name={<span className="mono">{id}</span>} />,
              },
              { header: "Uses left", cell: ({ uses_left }) => count(uses_left) },
              {
                header: "Owner",
                cell: ({ owner }) =>
                  owner ? <Breakable>{owner}</Breakable> : <Muted>Nobody</Muted>,
              },
              { header: "Agent", cell: ({ agent }) => agent ?? <Muted>None</Muted> },
              {
                header: "May call",
                cell: ({ tools }) => <Names names={tools ?? []} none="No tools" />,
              },
              { header: "Expires", cell: ({ expires_at }) => <Time at={expires_at} /> },
              {
                header: "Actions",
                kind: "actions",
                cell: ({ id }) => (
                  <RowMenu
                    of={id}
                    actions={[
                      removal({
                        verb: "Revoke",
                        name: id,
                        warning: "No more devices can join by it. Those that have joined stay.",
                        remove: () =>
                          workspace.request("DELETE", "/registrations/{id}", { path: { id } }),
                      }),
                    ]}
                  />
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
