import { BellRing } from "lucide-react";
import type { ReactNode } from "react";
import { Columns, Empty, FormDialog, Loaded, NumberField, Section, Table, TextField } from "#ui";
import {
  AddButton,
  Breakable,
  Named,
  NewNameField,
  RowMenu,
  removal,
  useDraft,
  WhileAdding,
} from "../../manage/index.ts";
import { type OfService, useMethod } from "../../services/index.ts";
import { figure } from "./readings.ts";

interface Rule {
  name: string;
  metric: string;
  above: number | null;
  below: number | null;
  margin: number;
}

export function AlertRules({ service }: OfService): ReactNode {
  const rules = useMethod<Rule[]>(service, "alerts");
  return (
    <Section
      title="Alert rules"
      description="Each holds for all devices. An alert that is raised or clears is an event, which a trigger can act on."
      actions={<AddButton label="Add rule" primary />}
    >
      <Loaded query={rules}>
        {(rules) => (
          <>
            <RuleTable {...{ service, rules }} />
            <WhileAdding>
              {(close) => <RuleDialog {...{ service, rules }} onClose={close} />}
            </WhileAdding>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function RuleTable({ service, rules }: OfService & { rules: Rule[] }): ReactNode {
  return (
    <Table
      label="Alert rules"
      rows={rules}
      rowKey={({ name }) => name}
      empty={
        <Empty icon={BellRing} title="No alert rules yet">
          Add one to learn of a low battery, for example.
        </Empty>
      }
      columns={[
        { header: "Name", cell: ({ name }) => <Named name={name} /> },
        { header: "Metric", cell: ({ metric }) => <Breakable>{metric}</Breakable> },
        { header: "Raised", cell: raisedWhen },
        { header: "Clears", cell: clearsWhen },
        {
          header: "Actions",
          kind: "actions",
          cell: ({ name }) => {
            const warning = "Its raised alerts go too, with no event.";
            const remove = (): Promise<unknown> => service.call("remove_alert", { name });
            return (
              <RowMenu of={name} actions={[removal({ verb: "Remove", name, warning, remove })]} />
            );
          },
        },
      ]}
    />
  );
}

function raisedWhen({ above, below }: Rule): string {
  const sides = [
    below !== null && `below ${figure(below)}`,
    above !== null && `above ${figure(above)}`,
  ];
  return sides.filter(Boolean).join(" or ");
}

function clearsWhen({ above, below, margin }: Rule): string {
  const least = below !== null && figure(below + margin);
  const most = above !== null && figure(above - margin);
  if (least && most) return `from ${least} to ${most}`;
  return least ? `at ${least} or more` : `at ${most} or less`;
}

type RuleDraft = Pick<Rule, "name" | "metric"> &
  Partial<Record<"above" | "below" | "margin", number>>;

function RuleDialog(props: OfService & { rules: Rule[]; onClose: () => void }): ReactNode {
  const { service, rules, onClose } = props;
  const { values, field, change } = useDraft<RuleDraft>({ name: "", metric: "" });
  return (
    <FormDialog
      title="Add an alert rule"
      description="It holds from each device's next reading."
      submit="Add"
      done="Rule added"
      onSubmit={() => service.call("set_alert", { ...values })}
      onClose={onClose}
    >
      <NewNameField
        taken={rules}
        placeholder="low-battery"
        autoFocus
        value={values.name}
        // To the service, `Low` is the rule `low`, which it would replace.
        onChange={(name) => change({ name: name.toLowerCase() })}
      />
      <TextField
        label="Metric"
        description="As a device's latest values have it."
        placeholder="battery.percent"
        mono
        isRequired
        {...field("metric")}
      />
      <Columns>
        <NumberField label="Raise below" {...field("below")} />
        <NumberField label="Raise above" {...field("above")} />
      </Columns>
      <NumberField
        label="Margin"
        description="How far a value has to come back for the alert to clear."
        placeholder="0"
        minValue={0}
        {...field("margin")}
      />
    </FormDialog>
  );
}
