import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { Badge, CodeBlock, Columns, Row, Stack } from "#ui";

const shifts = {
  added: <Badge tone="success">Added</Badge>,
  changed: <Badge tone="warning">Changed</Badge>,
  removed: <Badge tone="danger">Removed</Badge>,
};

/** Descriptions are shown whole: a model will obey them, so a person should see them. */
export function Differences({
  changes,
  none,
}: {
  changes: Schemas["Difference"][];
  none: string;
}): ReactNode {
  if (changes.length === 0) return <p>{none}</p>;
  const value = (label: string | undefined, value: unknown): ReactNode =>
    value != null &&
    (typeof value === "string" ? (
      <CodeBlock label={label} code={value} full />
    ) : (
      <CodeBlock label={label} code={JSON.stringify(value, null, 2)} language="json" />
    ));
  return (
    <Stack gap={3}>
      {changes.map(({ shift, subject, name, before, after }) => (
        <Stack key={`${subject} ${name}`} gap={2}>
          <Row>
            {shifts[shift]}
            <span>
              {subject} <code>{name}</code>
            </span>
          </Row>
          {shift !== "removed" && (before ?? after) != null && (
            <Columns min={260}>
              {value("Before", before)}
              {value(shift === "added" ? undefined : "After", after)}
            </Columns>
          )}
        </Stack>
      ))}
    </Stack>
  );
}
