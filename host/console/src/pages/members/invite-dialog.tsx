import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { tenon, useWorkspace } from "#host";
import { Checkbox, TextField, Time } from "#ui";
import { type Disclosed, OnceDialog, RoleChoice, useDraft } from "../../manage/index.ts";

export function passwordLink(name: string, { link, expires_at }: Schemas["Link"]): Disclosed {
  return {
    title: `The link for ${name}`,
    note: (
      <>
        Tenon sends no email, so pass it on yourself. It sets their password, works once, and
        expires <Time at={expires_at} />.
      </>
    ),
    values: { Link: link },
  };
}

export function InviteDialog({ onClose }: { onClose: () => void }): ReactNode {
  const workspace = useWorkspace();
  const { values, field } = useDraft<{ name: string; role: Schemas["Role"]; hostAdmin: boolean }>({
    name: "",
    role: "member",
    hostAdmin: false,
  });
  const { name, role, hostAdmin } = values;
  const body = { name, roles: { [workspace.name]: role }, host_admin: hostAdmin };
  return (
    <OnceDialog
      title="Invite a person"
      submit="Make the link"
      onSubmit={async () => passwordLink(name, await tenon.request("POST", "/v1/users", { body }))}
      onClose={onClose}
    >
      <TextField label="Email or user name" autoFocus isRequired {...field("name")} />
      <RoleChoice {...field("role")} />
      <Checkbox
        label="Host administrator"
        description="Installs plugins, manages people and workspaces, and is an admin of each."
        {...field("hostAdmin")}
      />
    </OnceDialog>
  );
}
