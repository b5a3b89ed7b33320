import type { Schemas } from "@tenon/client";
import type { Workspace } from "#host";
import type { Disclosed } from "../../manage/index.ts";
import { parseExactly } from "../playground/values.ts";

/** Gives the signing secret, if the host has made a new one. */
export async function saveTrigger(
  workspace: Workspace,
  name: string,
  body: Schemas["Trigger"],
  query?: { renew_secret: boolean },
): Promise<Disclosed | undefined> {
  // A long id has been rounded by now, whether it was typed here or read from the host.
  parseExactly(JSON.stringify(body.arguments ?? {}));
  const saved = await workspace.request("PUT", "/triggers/{name}", { path: { name }, query, body });
  if (!saved.secret) return undefined;
  return {
    title: `The secret of ${name}`,
    note: "Copy it now, since it is not shown again. It signs requests as Standard Webhooks describes.",
    values: { "Signing secret": saved.secret, "Webhook URL": saved.hook_url },
  };
}
