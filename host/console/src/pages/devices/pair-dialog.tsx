import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useMe, useRights, useWorkspace } from "#host";
import { FormDialog, TextField } from "#ui";
import { filled, useDraft } from "../../manage/index.ts";
import { AgentField, NameField, OwnerField } from "./fields.tsx";

interface PairDialogProps {
  waiting?: Schemas["Pairing"] | undefined;
  onClose: () => void;
}

export function PairDialog({ waiting, onClose }: PairDialogProps): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const { values, field } = useDraft({
    code: waiting?.code ?? "",
    name: "",
    agent: "",
    owner: useMe().who,
  });
  const pair = (): Promise<unknown> =>
    workspace.request("POST", "/pairings/{code}", {
      path: { code: values.code.trim() },
      body: {
        name: filled(values.name),
        agent: filled(values.agent),
        owner: can.manage ? filled(values.owner) : undefined,
      },
    });
  return (
    <FormDialog
      title="Pair a device"
      description={can.manage ? undefined : "You become its owner."}
      submit="Pair"
      done="The device is paired"
      onSubmit={pair}
      onClose={onClose}
    >
      <TextField
        label="Code"
        description="As the device shows it. Enter only the code of a device that you trust."
        placeholder="WDJB-MJHT"
        mono
        isRequired
        autoFocus
        validate={(code) => (/[a-z]/i.test(code) ? undefined : "Type the code's letters.")}
        {...field("code")}
      />
      <NameField placeholder={waiting?.name ?? "The one that it asks for"} {...field("name")} />
      <AgentField {...field("agent")} />
      {can.manage && <OwnerField {...field("owner")} />}
    </FormDialog>
  );
}
