import type { ReactNode } from "react";
import { useWorkspace } from "#host";
import { FormDialog, TextField } from "#ui";
import { filled, useDraft } from "../../manage/index.ts";
import { HolderFields, holderOf, NOBODY, type OfService } from "../../services/index.ts";

export function EntitleDialog(
  props: OfService & { items?: string; onClose: () => void },
): ReactNode {
  const { service, items = "", onClose } = props;
  const workspace = useWorkspace();
  const { values, field } = useDraft({ whom: NOBODY, items, term: "" });
  const entitle = async (): Promise<unknown> =>
    service.call("entitle", {
      holder: await holderOf(workspace, values.whom),
      items: values.items,
      term: filled(values.term),
    });
  return (
    <FormDialog
      title="Add an entitlement"
      description="A person's holds for their devices too."
      submit="Add"
      done="Entitlement added"
      onSubmit={entitle}
      onClose={onClose}
    >
      <HolderFields {...field("whom")} />
      <TextField
        label="Items"
        description="An id, or the start of some with * after it."
        placeholder="story-*"
        mono
        isRequired
        {...field("items")}
      />
      <TextField
        label="Lasts"
        description="Such as 12h or 30d."
        placeholder="For ever"
        {...field("term")}
      />
    </FormDialog>
  );
}
