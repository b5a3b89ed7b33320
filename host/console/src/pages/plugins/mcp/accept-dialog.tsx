import type { Schemas } from "@tenon/client";
import { type ReactNode, useState } from "react";
import { useWorkspace } from "#host";
import { Dialog, FormDialog } from "#ui";
import { Differences } from "../differences.tsx";

type Tool = Schemas["ToolSpec"];
type Difference = Schemas["Difference"];

const PARTS: Record<string, (tool: Tool) => unknown> = {
  description: (tool) => tool.description,
  "input schema": (tool) => tool.input_schema,
  "result schema": (tool) => tool.output_schema,
  hints: ({ read_only, idempotent }) => ({ read_only, idempotent }),
};

function differences(old: Tool[], now: Tool[]): Difference[] {
  const changed = now.flatMap((tool): Difference[] => {
    const { name } = tool;
    const was = old.find((it) => it.name === name);
    if (!was)
      return [{ shift: "added", subject: "tool", name, before: null, after: tool.description }];
    return Object.entries(PARTS)
      .map(
        ([subject, part]): Difference => ({
          shift: "changed",
          subject,
          name,
          before: part(was),
          after: part(tool),
        }),
      )
      .filter(({ before, after }) => JSON.stringify(before) !== JSON.stringify(after));
  });
  const removed = old
    .filter(({ name }) => !now.some((it) => it.name === name))
    .map(
      ({ name }): Difference => ({
        shift: "removed",
        subject: "tool",
        name,
        before: null,
        after: null,
      }),
    );
  return [...changed, ...removed];
}

/** Takes a server's tools as they are now, and shows what that changed. */
export function AcceptDialog({
  server,
  onClose,
}: {
  server: Schemas["Enabled"];
  onClose: () => void;
}): ReactNode {
  const workspace = useWorkspace();
  const [changes, setChanges] = useState<Difference[]>();
  const toolsOf = async ({ tools }: Schemas["Enabled"]): Promise<Tool[]> =>
    (await workspace.tools.list()).filter((tool) => tools.includes(tool.name));
  const accept = async (): Promise<Difference[]> => {
    const before = await toolsOf(server);
    const grant = { config: { revision: new Date().toISOString() } };
    const after = await workspace.request("POST", "/plugins/{name}", {
      path: { name: server.name },
      body: { grant },
    });
    return differences(before, await toolsOf(after));
  };
  return changes ? (
    <Dialog wide isDismissable title={`Accepted the tools of ${server.name}`} onClose={onClose}>
      <Differences changes={changes} none="They have not changed." />
    </Dialog>
  ) : (
    <FormDialog
      title={`Accept the present tools of ${server.name}?`}
      submit="Accept"
      onSubmit={accept}
      onDone={setChanges}
      onClose={onClose}
    >
      <p>
        Tools that the server has added or reworded are offered at once. You then see what changed.
      </p>
    </FormDialog>
  );
}
