import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useWorkspaceQuery } from "#host";
import { CodeBlock, Loaded, Muted } from "#ui";
import { TextDiff } from "./text-diff.tsx";

const LABELS: Record<string, string | undefined> = {
  model: "Model",
  description: "Description",
  instructions: "Instructions",
  tools: "Tools",
  workflow: "Workflow",
  config: "Workflow's config",
  max_steps: "Most steps in a run",
  max_cost: "Most dollars for a run",
  first_tool: "First tool",
  titles: "Give threads a title",
  as_tool: "Offer it as a tool",
  voice: "Voice",
} satisfies Record<keyof Schemas["Agent"], string>;

/** A field's value with one item a line, which is what makes a diff of it readable. */
function asLines(value: unknown): string {
  if (value === null) return "";
  if (typeof value === "string") return value;
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.join("\n");
  if (typeof value !== "object") return JSON.stringify(value);
  return Object.entries(value)
    .filter(([, it]) => it !== null)
    .map((entry) => entry.join("="))
    .join("\n");
}

interface ChangesProps {
  agent: string;
  from: number;
  to: number;
}

export function Changes({ agent: name, from, to }: ChangesProps): ReactNode {
  const comparison = useWorkspaceQuery(["agents", name, "compare", from, to], (workspace, signal) =>
    workspace.request("GET", "/agents/{name}/compare", {
      path: { name },
      query: { from, to },
      signal,
    }),
  );
  return (
    <Loaded query={comparison}>
      {({ changes }) =>
        changes.length === 0 ? (
          <Muted>The two are the same.</Muted>
        ) : (
          changes.map(({ field, before, after }) => (
            <TextDiff
              key={field}
              label={LABELS[field] ?? field}
              before={asLines(before)}
              after={asLines(after)}
            />
          ))
        )
      }
    </Loaded>
  );
}

export function Definition({ of }: { of: Schemas["Agent"] | undefined }): ReactNode {
  return Object.entries(of ?? {}).map(([field, value]) => (
    <CodeBlock key={field} label={LABELS[field] ?? field} code={asLines(value) || "none"} />
  ));
}
