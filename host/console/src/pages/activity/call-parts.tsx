import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { Card, CodeBlock, Facts, Sentence } from "#ui";
import { Remedy } from "../plugins/grant/remedy.tsx";

export function Denials({
  call: { denials = [], remedies = [], error },
}: {
  call: Schemas["CallRecord"];
}): ReactNode {
  // The error often is the denial, which need not be said twice.
  const unsaid = denials.filter((denial) => !error?.includes(denial));
  if (unsaid.length + remedies.length === 0) return null;
  return (
    <Card>
      <h3>{remedies.length > 0 ? "It was not allowed to" : "It was denied"}</h3>
      {remedies.map((remedy) => (
        <Remedy key={JSON.stringify(remedy)} {...remedy} />
      ))}
      {unsaid.map((denial) => (
        <p key={denial} className="muted">
          <Sentence text={denial} />
        </p>
      ))}
    </Card>
  );
}

export function Hosts({ hosts = [] }: { hosts?: string[] }): ReactNode {
  return hosts.length > 0 && <Facts facts={{ "Hosts reached": <code>{hosts.join(", ")}</code> }} />;
}

export function Logs({ lines = [] }: { lines?: Schemas["LogLine"][] }): ReactNode {
  const width = Math.max(0, ...new Set(lines.map(({ level }) => level.length)));
  const text = lines.map(({ level, message }) => `${level.padEnd(width)}  ${message}`).join("\n");
  return lines.length > 0 && <CodeBlock label="Logs" unwrapped code={text} />;
}
