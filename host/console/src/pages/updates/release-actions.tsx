import { Pause, Play, SlidersHorizontal, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { FormDialog, useAction } from "#ui";
import { RowMenu, removal } from "../../manage/index.ts";
import { nameOf, type OfRelease } from "./release.ts";
import { RollbackDialog } from "./signing-dialogs.tsx";
import { StageDialog } from "./stage-dialog.tsx";

export function ReleaseActions(props: OfRelease & { fallbacks: string[] }): ReactNode {
  const { service, release, fallbacks } = props;
  const { model, version, status } = release;
  const name = nameOf(release);
  const call = (method: string): Promise<unknown> => service.call(method, { model, version });
  const pause = useAction(() => call("pause"), `${name} is paused`);
  const resume = useAction(() => call("resume"), `${name} is rolling`);
  const isOver = status === "rolled_back";
  return (
    <RowMenu
      of={name}
      actions={[
        !isOver && {
          label: "Change the stage",
          icon: SlidersHorizontal,
          dialog: (close) => <StageDialog {...{ service, release }} onClose={close} />,
        },
        status === "rolling" && { label: "Pause", icon: Pause, run: () => pause.mutate() },
        status === "paused" && { label: "Resume", icon: Play, run: () => resume.mutate() },
        status === "halted" && {
          label: "Resume",
          icon: Play,
          dialog: (close) => (
            <FormDialog
              title={`Resume ${name}?`}
              submit="Resume"
              done={`${name} is rolling`}
              onSubmit={() => call("resume")}
              onClose={close}
            >
              <p>Its reports are counted afresh, and the devices that have failed try it again.</p>
            </FormDialog>
          ),
        },
        !isOver &&
          fallbacks.length > 0 && {
            label: "Roll back",
            icon: Undo2,
            dialog: (close) => <RollbackDialog {...props} onClose={close} />,
          },
        removal({
          verb: "Remove",
          name,
          warning: isOver
            ? "Its image and the order to roll back are deleted. Devices that still run it stay on it."
            : "Its image is deleted. Devices that run it stay on it, and it can then not be rolled back.",
          remove: () => call("remove"),
        }),
      ]}
    />
  );
}
