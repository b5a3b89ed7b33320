import type { Schemas } from "@tenon/client";
import { Ban, CircleCheck, KeyRound, Shield, ShieldOff } from "lucide-react";
import type { ReactNode } from "react";
import { tenon, useMe, useRights, useWorkspace } from "#host";
import { FormDialog } from "#ui";
import { OnceDialog, type RowAction, RowMenu, removal } from "../../manage/index.ts";
import { passwordLink } from "./invite-dialog.tsx";
import { roleActions } from "./roles.tsx";

type User = Schemas["UserSummary"];

interface Change extends Pick<RowAction, "label" | "icon" | "danger"> {
  body: Schemas["UserChange"];
  effect: string;
}

const DISABLE: Change = {
  label: "Disable",
  icon: Ban,
  danger: true,
  body: { disabled: true },
  effect:
    "Their tokens and personal secrets are deleted, their calls stop, and their triggers pause.",
};
const ENABLE: Change = {
  label: "Enable",
  icon: CircleCheck,
  body: { disabled: false },
  effect: "They can sign in again, with the roles that they had.",
};
const PROMOTE: Change = {
  label: "Make host administrator",
  icon: Shield,
  body: { host_admin: true },
  effect: "They can install plugins, grant host folders, and manage all people and workspaces.",
};
const DEMOTE: Change = {
  label: "End host administration",
  icon: ShieldOff,
  body: { host_admin: false },
  effect: "They keep only their roles in workspaces.",
};

function change({ name }: User, { body, effect, ...action }: Change): RowAction {
  return {
    ...action,
    dialog: (close) => (
      <FormDialog
        title={name}
        submit={action.label}
        danger={action.danger}
        onSubmit={() => tenon.request("PATCH", "/v1/users/{user}", { path: { user: name }, body })}
        onClose={close}
      >
        <p>{effect}</p>
      </FormDialog>
    ),
  };
}

function newLink({ name, status }: User): RowAction {
  const label = status === "active" ? "Reset the password" : "Make a new link";
  const path = { user: name };
  return {
    label,
    icon: KeyRound,
    dialog: (close) => (
      <OnceDialog
        title={name}
        submit={label}
        onSubmit={async () =>
          passwordLink(
            name,
            await tenon.request("POST", "/v1/users/{user}/reset-password", { path }),
          )
        }
        onClose={close}
      >
        <p>Any password, sign-in or earlier link of theirs ends. Their API tokens stay.</p>
      </OnceDialog>
    ),
  };
}

export function PersonActions({ user }: { user: User }): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const isOwn = useMe().who === user.name;
  const { name, status } = user;
  const isDisabled = status === "disabled";
  const ofHost = [
    // A reset ends the sign-in that would show its link.
    !isDisabled && !isOwn && !name.startsWith("oidc:") && newLink(user),
    change(user, user.host_admin ? DEMOTE : PROMOTE),
    change(user, isDisabled ? ENABLE : DISABLE),
    removal({
      verb: "Remove",
      name,
      warning:
        "Their roles, tokens and personal secrets are lost, with the projects that only they could see.",
      remove: () => tenon.request("DELETE", "/v1/users/{user}", { path: { user: name } }),
    }),
  ];
  const ofWorkspace = roleActions(workspace, name, user.roles[workspace.name]);
  return <RowMenu of={name} actions={[...ofWorkspace, ...(can.manageHost ? ofHost : [])]} />;
}
