import { TenonError } from "@tenon/client";
import type { Workspace } from "#host";
import { type ModelDraft, NEW_KEY, toSettings } from "./model-draft.ts";

/** A new key becomes a secret that is bound to the model's host, and to no other. */
export async function saveModel(workspace: Workspace, draft: ModelDraft): Promise<unknown> {
  const model = { path: { name: draft.name.trim() }, body: toSettings(draft) };
  if (draft.secret !== NEW_KEY) return workspace.request("PUT", "/models/{name}", model);

  const path = { secret: draft.keyName.trim() };
  const body = { terms: { hosts: [new URL(draft.baseUrl).origin] }, value: draft.key.trim() };
  await workspace.request("PUT", "/secrets/{secret}", { path, body });
  try {
    return await workspace.request("PUT", "/models/{name}", model);
  } catch (error) {
    // The form still holds the key, and the next try may be for another host.
    if (error instanceof TenonError)
      await workspace.request("DELETE", "/secrets/{secret}", { path });
    throw error;
  }
}
