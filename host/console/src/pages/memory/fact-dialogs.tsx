import { type ReactNode, useState } from "react";
import { Choice, Confirm, FormDialog, plural, Select, TextField, toast } from "#ui";
import { filled, useDraft } from "../../manage/index.ts";
import type { OfService } from "../../services/index.ts";

interface DialogProps extends OfService {
  /** The one whose facts the page shows, or "". */
  agent: string;
  onClose: () => void;
}

export function FactDialog(props: DialogProps & { agents: string[] }): ReactNode {
  const { service, agent, agents, onClose } = props;
  const { values, field } = useDraft({ fact: "", agent });
  return (
    <FormDialog
      title="Add a fact"
      submit="Add"
      onSubmit={() => service.call("remember", { ...values, agent: filled(values.agent) })}
      onClose={onClose}
    >
      <TextField
        label="Fact"
        description="One short sentence that stands by itself. Never a password or a key."
        placeholder="I prefer metric units."
        autoFocus
        isRequired
        {...field("fact")}
      />
      <Select
        label="Recalled by"
        options={[{ value: "", label: "Every agent" }, ...agents]}
        {...field("agent")}
      />
    </FormDialog>
  );
}

export function EraseDialog({ service, agent, onClose }: DialogProps): ReactNode {
  const [whose, setWhose] = useState(agent);
  return (
    <Confirm
      title="Erase what is remembered of you?"
      submit="Erase"
      onSubmit={() => service.call<number>("erase", { agent: filled(whose) })}
      onDone={(erased) => {
        toast(`Erased ${plural(erased, "fact")}`);
        onClose();
      }}
      onClose={onClose}
    >
      <p>The facts cannot be brought back. Your threads stay, and so do the agents' lessons.</p>
      {agent && (
        <Choice
          label="Which"
          hideLabel
          options={[
            { value: agent, label: `Those that only ${agent} recalls` },
            { value: "", label: "All of them" },
          ]}
          value={whose}
          onChange={setWhose}
        />
      )}
    </Confirm>
  );
}
