import { TenonError } from "@tenon/client";
import { type ReactNode, useState } from "react";
import { useWorkspace } from "#host";
import { FormDialog, NumberField, plural, TextField, toast } from "#ui";
import { useDraft } from "../../manage/index.ts";
import { HolderFields, holderOf, NOBODY, type OfService } from "../../services/index.ts";

const MOST_POINTS = 2 ** 31 - 1;

interface GrantDialogProps extends OfService {
  /** Absent, the form names someone. */
  to?: { id: string; name: string };
  onClose: () => void;
}

/** `crypto.randomUUID` is only on HTTPS and loopback. */
function newRequest(): string {
  return `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
}

export function GrantDialog({ service, to, onClose }: GrantDialogProps): ReactNode {
  const workspace = useWorkspace();
  // One for all of this dialog's tries, so that the ledger refuses a second after a lost reply.
  const [request] = useState(newRequest);
  const [amount, setAmount] = useState<number>();
  const { values, field } = useDraft({ whom: NOBODY, reason: "" });
  const grant = async (): Promise<void> => {
    const player = to?.id ?? (await holderOf(workspace, values.whom));
    try {
      const args = { player, request, amount, reason: values.reason };
      const { points } = await service.call<{ points: number }>("grant", args);
      toast(`${to?.name ?? values.whom.name} now has ${plural(points, "point")}`);
    } catch (error) {
      // Only the refusal of a settled request names it.
      if (!(error instanceof TenonError && error.message.includes(request))) throw error;
      toast("An earlier try had gone through, so this one has changed nothing");
    }
  };
  return (
    <FormDialog
      title={to ? `Grant points to ${to.name}` : "Grant points"}
      description="The daily cap does not hold for it."
      submit="Grant"
      onSubmit={grant}
      onClose={onClose}
    >
      {!to && <HolderFields {...field("whom")} />}
      <NumberField
        label="Points"
        description="A negative number takes some."
        isRequired
        autoFocus={Boolean(to)}
        step={1}
        minValue={-MOST_POINTS}
        maxValue={MOST_POINTS}
        value={amount}
        onChange={setAmount}
      />
      <TextField
        label="Reason"
        description="The player sees it in their ledger."
        isRequired
        {...field("reason")}
      />
    </FormDialog>
  );
}
