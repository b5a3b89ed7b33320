import type { Schemas } from "@tenon/client";
import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { useHostQuery, useMe, useRights, useWorkspace } from "#host";
import {
  Badge,
  type Column,
  DialogButton,
  Empty,
  Loaded,
  Muted,
  Page,
  SearchField,
  Section,
  Table,
  useSearchParam,
} from "#ui";
import { AddButton, Named, Names, RowMenu, WhileAdding } from "../../manage/index.ts";
import { InviteDialog } from "./invite-dialog.tsx";
import { PersonActions } from "./person-actions.tsx";
import { RoleDialog, roleActions } from "./roles.tsx";

const STATUSES: Record<Schemas["UserStatus"], ReactNode> = {
  active: null,
  invited: <Badge tone="accent">Invited</Badge>,
  no_password: <Badge tone="warning">No password</Badge>,
  disabled: <Badge tone="danger">Disabled</Badge>,
};

export default function MembersPage(): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const people = useHostQuery(["users"], (tenon, signal) =>
    tenon.request("GET", "/v1/users", { signal }),
  );
  return (
    <Page
      title="Members"
      description={`Who may do what in ${workspace.name}. A change takes effect at once.`}
      actions={
        <>
          <DialogButton label="Give a role" variant={can.manageHost ? "secondary" : "primary"}>
            {(close) => <RoleDialog onClose={close} />}
          </DialogButton>
          {can.manageHost && <AddButton label="Invite" primary />}
        </>
      }
    >
      <Loaded query={people}>
        {({ users, groups }) => (
          <>
            <People users={users} />
            {groups.length > 0 && <Groups groups={groups} />}
          </>
        )}
      </Loaded>
      {can.manageHost && <WhileAdding>{(close) => <InviteDialog onClose={close} />}</WhileAdding>}
    </Page>
  );
}

function roleColumns<T extends { roles: Schemas["UserSummary"]["roles"]; host_admin?: boolean }>(
  here: string,
): Column<T>[] {
  const elsewhere = ({ roles }: T): string[] =>
    Object.entries(roles).flatMap(([name, role]) => (name === here ? [] : `${role} in ${name}`));
  return [
    {
      header: "Role here",
      cell: ({ roles, host_admin }) =>
        host_admin ? "admin" : (roles[here] ?? <Muted>None</Muted>),
    },
    { header: "Elsewhere", cell: (row) => <Names names={elsewhere(row)} /> },
  ];
}

/** A host may have many thousands, which would stall the page. */
const MOST_SHOWN = 200;

function People({ users }: { users: Schemas["UserSummary"][] }): ReactNode {
  const me = useMe();
  const workspace = useWorkspace();
  const [words, setWords] = useSearchParam("q");
  const found = users.filter(({ name }) => name.toLowerCase().includes(words.trim().toLowerCase()));
  return (
    <Section
      title="People"
      description={
        found.length > MOST_SHOWN &&
        `The first ${MOST_SHOWN} of ${found.length}. Search for the others.`
      }
      actions={
        users.length > 0 && <SearchField label="Find a person" value={words} onChange={setWords} />
      }
    >
      <Table
        label="People"
        rows={found.slice(0, MOST_SHOWN)}
        rowKey={({ name }) => name}
        empty={
          <Empty icon={Users} title={words ? "Nobody has such a name" : "Nobody else is here yet"}>
            Invite people with a link, or give a role to a person or a group of your OIDC issuer.
          </Empty>
        }
        columns={[
          {
            header: "Name",
            cell: ({ name, status, host_admin }) => (
              <Named name={name === me.who ? `${name} (you)` : name} badge={STATUSES[status]}>
                {host_admin && "Host administrator"}
              </Named>
            ),
          },
          ...roleColumns(workspace.name),
          { header: "Actions", kind: "actions", cell: (user) => <PersonActions user={user} /> },
        ]}
      />
    </Section>
  );
}

function Groups({ groups }: { groups: Schemas["GroupSummary"][] }): ReactNode {
  const workspace = useWorkspace();
  return (
    <Section
      title="Groups"
      description="As the OIDC issuer names them. Of several roles, a person has the highest."
    >
      <Table
        label="Groups"
        rows={groups}
        rowKey={({ name }) => name}
        columns={[
          { header: "Name", cell: ({ name }) => <Named name={name} /> },
          ...roleColumns(workspace.name),
          {
            header: "Actions",
            kind: "actions",
            cell: ({ name, roles }) => (
              <RowMenu
                of={name}
                actions={roleActions(workspace, `group:${name}`, roles[workspace.name])}
              />
            ),
          },
        ]}
      />
    </Section>
  );
}
