import type { ReactNode } from "react";
import { useRights, useWorkspaceQuery } from "#host";
import { LinkButton, Notice, plural, Sentence, Stack } from "#ui";
import { usePendingApprovals } from "../../shell/pending-approvals.ts";
import { useEnabled } from "../plugins/queries.ts";

/** What waits for a person, and what is broken. */
export function Attention(): ReactNode {
  const can = useRights();
  const pending = usePendingApprovals();
  const plugins = useEnabled().data?.plugins ?? [];
  const models =
    useWorkspaceQuery(["models"], (workspace, signal) =>
      workspace.request("GET", "/models", { signal }),
    ).data?.models ?? [];
  const broken = [
    ...plugins.map(({ name, problem }) => ({
      what: `The plugin ${name}`,
      problem,
      href: `/plugins/${name}`,
    })),
    ...models.map(({ name, problem }) => ({ what: `The model ${name}`, problem, href: "/models" })),
  ].filter(({ problem }) => problem);
  if (pending + broken.length === 0) return null;
  return (
    <Stack gap={2}>
      {pending > 0 && (
        <Notice
          tone="accent"
          title={`${plural(pending, "call waits", "calls wait")} for approval`}
          action={
            <LinkButton small href="/approvals">
              {can.manage ? "Review" : "View"}
            </LinkButton>
          }
        />
      )}
      {broken.map(({ what, problem, href }) => (
        <Notice
          key={what}
          tone="warning"
          title={`${what} is not working`}
          action={
            <LinkButton small href={href}>
              View
            </LinkButton>
          }
        >
          <Sentence text={problem ?? ""} />
        </Notice>
      ))}
    </Stack>
  );
}
