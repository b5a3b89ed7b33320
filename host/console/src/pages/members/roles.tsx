import type { Schemas } from "@tenon/client";
import { UserCog, UserMinus } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspace, type Workspace } from "#host";
import { Confirm, FormDialog, TextField } from "#ui";
import { RoleChoice, type RowAction, useDraft } from "../../manage/index.ts";

interface RoleDialogProps {
  /** A person's name or `group:NAME`. Absent, the dialog asks. */
  member?: string;
  role?: Schemas["Role"];
  onClose: () => void;
}

export function RoleDialog({ member, role = "member", onClose }: RoleDialogProps): ReactNode {
  const workspace = useWorkspace();
  const { values, field } = useDraft({ member: member ?? "", role });
  const request = { path: { member: values.member.trim() }, body: { role: values.role } };
  return (
    <FormDialog
      title={member ? `The role of ${member}` : "Give a role"}
      submit="Save"
      done="Role saved"
      onSubmit={() => workspace.request("PUT", "/members/{member}", request)}
      onClose={onClose}
    >
      {!member && (
        <TextField
          label="Person or group"
          description="Someone who has been invited to this host, or with OIDC oidc:SUBJECT or group:NAME"
          mono
          autoFocus
          isRequired
          {...field("member")}
        />
      )}
      <RoleChoice {...field("role")} />
    </FormDialog>
  );
}

export function roleActions(
  workspace: Workspace,
  member: string,
  role?: Schemas["Role"],
): RowAction[] {
  const change: RowAction = {
    label: role ? "Change the role" : "Give a role here",
    icon: UserCog,
    dialog: (close) => <RoleDialog member={member} role={role} onClose={close} />,
  };
  const takeAway: RowAction = {
    label: "Take the role away",
    icon: UserMinus,
    dialog: (close) => (
      <Confirm
        title={`Take away the role of ${member}?`}
        submit="Take away"
        done="The role is taken away"
        onSubmit={() => workspace.request("DELETE", "/members/{member}", { path: { member } })}
        onClose={close}
      >
        <p>What they run in {workspace.name} stops, unless they have a role in another way.</p>
      </Confirm>
    ),
  };
  return role ? [change, takeAway] : [change];
}
