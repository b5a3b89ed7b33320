import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useRights, useWorkspace } from "#host";
import { Badge, Card, DialogButton, FormDialog, Row } from "#ui";
import { useEnabled } from "../queries.ts";
import { covers } from "./change.ts";
import { Permissions, permissions } from "./permissions.tsx";

/** Leads from a denial to a consent screen for exactly what would lift it. */
export function Remedy({ plugin, grant }: Schemas["Remedy"]): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const enabled = useEnabled().data?.plugins.find((it) => it.name === plugin);
  // A plugin chooses what it is denied, so a denial never leads to a privileged grant.
  // Nor does it enable a plugin that has been disabled since.
  if (!enabled || permissions(grant).some((it) => it.privileged)) return null;
  const allow = (): Promise<unknown> =>
    workspace.request("POST", "/plugins/{name}", { path: { name: plugin }, body: { grant } });
  return (
    <Row justify="between">
      <Permissions grant={grant} />
      {covers(enabled.grant, grant) ? (
        <Badge tone="success">Now allowed</Badge>
      ) : can.manage ? (
        <DialogButton small label="Review and allow">
          {(close) => (
            <FormDialog
              title={`Allow ${plugin} more`}
              description={`This is added to its grant in ${workspace.name}, for every caller.`}
              submit="Allow"
              done="Grant saved"
              onSubmit={allow}
              onClose={close}
            >
              <Card>
                <Permissions grant={grant} />
              </Card>
              <p className="muted">
                The plugin, or whoever called it, chose this. Allow it only if you expected it.
              </p>
              <h3>What it may do already</h3>
              <Permissions grant={enabled.grant} />
            </FormDialog>
          )}
        </DialogButton>
      ) : (
        <span className="muted">An admin can allow this.</span>
      )}
    </Row>
  );
}
