import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Confirm } from "#ui";
import type { RowAction } from "./row-menu.tsx";

const DONE = { Delete: "deleted", Remove: "removed", Revoke: "revoked" };

interface Removal {
  verb: keyof typeof DONE;
  name: string;
  /** What will be lost. */
  warning: ReactNode;
  remove: () => Promise<unknown>;
}

/** A menu's last action, which asks first. */
export function removal({ verb, name, warning, remove }: Removal): RowAction {
  return {
    label: verb,
    icon: Trash2,
    danger: true,
    dialog: (close) => (
      <Confirm
        title={`${verb} ${name}?`}
        submit={verb}
        done={`${name} is ${DONE[verb]}`}
        onSubmit={remove}
        onClose={close}
      >
        <p>{warning}</p>
      </Confirm>
    ),
  };
}
