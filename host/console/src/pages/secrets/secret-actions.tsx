import type { Schemas } from "@tenon/client";
import { Eraser, KeyRound, Pencil, Plug, UserMinus } from "lucide-react";
import type { ReactNode } from "react";
import { useRights, useWorkspace } from "#host";
import { Confirm } from "#ui";
import { RowMenu, removal } from "../../manage/index.ts";
import { ConnectDialog } from "./connect-dialog.tsx";
import { SecretDialog } from "./secret-dialog.tsx";
import { HolderDialog, ValueDialog } from "./value-dialogs.tsx";

export function SecretActions({ secret }: { secret: Schemas["SecretSummary"] }): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const { name, terms, ready, values } = secret;
  const personal = terms.personal ?? false;
  const maySet = personal || can.manage;
  const path = { secret: name };
  return (
    <RowMenu
      of={name}
      actions={[
        maySet &&
          !terms.oauth && {
            label: personal ? "Set my value" : "Replace the value",
            icon: KeyRound,
            dialog: (close) => <ValueDialog secret={secret} onClose={close} />,
          },
        maySet &&
          Boolean(terms.oauth?.authorize_url) && {
            label: ready ? "Connect again" : "Connect",
            icon: Plug,
            dialog: (close) => <ConnectDialog name={name} onClose={close} />,
          },
        personal &&
          ready && {
            label: "Delete my value",
            icon: Eraser,
            dialog: (close) => (
              <Confirm
                title={`Delete your value of ${name}?`}
                submit="Delete"
                done="Your value is deleted"
                onSubmit={() => workspace.request("DELETE", "/secrets/{secret}/mine", { path })}
                onClose={close}
              >
                <p>Your calls that need it are refused until you give another.</p>
              </Confirm>
            ),
          },
        can.manage &&
          personal &&
          values > 0 && {
            label: "Delete someone's value",
            icon: UserMinus,
            dialog: (close) => <HolderDialog secret={secret} onClose={close} />,
          },
        can.manage && {
          label: "Edit",
          icon: Pencil,
          dialog: (close) => <SecretDialog edited={secret} all={[]} onClose={close} />,
        },
        can.manage &&
          removal({
            verb: "Delete",
            name,
            warning:
              "Everyone's values are lost. Plugins and models that use it fail until it is set again.",
            remove: () => workspace.request("DELETE", "/secrets/{secret}", { path }),
          }),
      ]}
    />
  );
}
