import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useRights } from "#host";
import { Choice, type Option } from "#ui";

type Role = Schemas["Role"];

const ROLES: Option<Role>[] = [
  { value: "viewer", label: "Viewer", description: "Sees the set-up and the files." },
  { value: "member", label: "Member", description: "Also calls tools, chats and changes files." },
  {
    value: "admin",
    label: "Admin",
    description: "Also manages grants, secrets, policy and roles.",
  },
];

/** Offers no role above the person's own. */
export function RoleChoice(props: { value: Role; onChange: (role: Role) => void }): ReactNode {
  const { role } = useRights();
  const own = ROLES.findIndex(({ value }) => value === role);
  return <Choice label="Role" options={ROLES.slice(0, own + 1)} {...props} />;
}
