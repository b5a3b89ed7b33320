import type { Schemas } from "@tenon/client";
import { KeyRound, Pause, Pencil, Play } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspace } from "#host";
import { Button, useAction, useNavigate } from "#ui";
import { OnceDialog, RowMenu, removal } from "../../manage/index.ts";
import { saveTrigger } from "./save-trigger.ts";
import { TriggerDialog } from "./trigger-dialog.tsx";

export function TriggerActions({ trigger }: { trigger: Schemas["TriggerSummary"] }): ReactNode {
  const workspace = useWorkspace();
  const navigate = useNavigate();
  const { name, definition } = trigger;
  const path = { name };
  const run = useAction(
    () => workspace.request("POST", "/triggers/{name}/run", { path }),
    `${name} has fired`,
  );
  const pause = useAction(() => workspace.request("POST", "/triggers/{name}/pause", { path }));
  const resume = useAction(() => workspace.request("POST", "/triggers/{name}/resume", { path }));
  return (
    <>
      <Button
        small
        aria-label={`Run now: ${name}`}
        isPending={run.isPending}
        onPress={() => run.mutate()}
      >
        Run now
      </Button>
      <RowMenu
        of={name}
        actions={[
          definition.paused
            ? { label: "Resume", icon: Play, run: () => resume.mutate() }
            : { label: "Pause", icon: Pause, run: () => pause.mutate() },
          {
            label: "Edit",
            icon: Pencil,
            dialog: (close) => <TriggerDialog edited={trigger} all={[]} onClose={close} />,
          },
          Boolean(definition.webhook || definition.url) && {
            label: "Replace the secret",
            icon: KeyRound,
            dialog: (close) => (
              <OnceDialog
                title={`Replace the secret of ${name}?`}
                submit="Replace"
                danger
                onSubmit={() => saveTrigger(workspace, name, definition, { renew_secret: true })}
                onClose={close}
              >
                <p>The old one stops working at once, and the trigger runs as you from then on.</p>
              </OnceDialog>
            ),
          },
          removal({
            verb: "Remove",
            name,
            warning: "Its history and its secret are lost. Threads that it has started stay.",
            remove: async () => {
              await workspace.request("DELETE", "/triggers/{name}", { path });
              navigate("/triggers", { replace: true });
            },
          }),
        ]}
      />
    </>
  );
}
