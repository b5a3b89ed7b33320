import type { Schemas } from "@tenon/client";
import { History, Pin } from "lucide-react";
import { type ReactNode, useState } from "react";
import { tenon, useRights, useWorkspace } from "#host";
import {
  Badge,
  Button,
  count,
  DialogButton,
  FormDialog,
  Menu,
  MenuItem,
  Muted,
  Notice,
  Row,
  Sentence,
  size,
  Table,
  Time,
  useAction,
} from "#ui";
import type { PluginProps } from "./plugin-page.tsx";
import { shortDigest, signerName, versionName } from "./version.ts";

const rollBack = (plugin: string, to: string): Promise<unknown> =>
  tenon.request("POST", "/v1/plugins/{plugin}/rollback", { path: { plugin }, body: { to } });

export function Versions({ plugin, enabled }: PluginProps): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const [target, setTarget] = useState<Schemas["Version"]>();
  const change = (body: Schemas["Enable"]): Promise<unknown> =>
    workspace.request("POST", "/plugins/{name}", {
      path: { name: enabled?.name ?? plugin.name },
      body,
    });
  const pin = useAction((digest: string) => change({ pin: digest }), "Pinned");
  const unpin = useAction(() => change({ unpin: true }), "Unpinned");
  const pinned = enabled?.pinned ? enabled.digest : undefined;

  const actions = (version: Schemas["Version"]): ReactNode => {
    const mayPin = can.manage && enabled && version.digest !== pinned;
    const mayRestore = can.manageHost && version.digest !== plugin.digest;
    return (
      (mayPin || mayRestore) && (
        <Menu label={`Actions for ${versionName(version)}`}>
          {mayPin && (
            <MenuItem icon={Pin} onAction={() => pin.mutate(version.digest)}>
              Pin this workspace to it
            </MenuItem>
          )}
          {mayRestore && (
            <MenuItem icon={History} onAction={() => setTarget(version)}>
              Roll back to it
            </MenuItem>
          )}
        </Menu>
      )
    );
  };
  return (
    <>
      {enabled?.pinned && (
        <Notice
          action={
            can.manage && (
              <Button small isPending={unpin.isPending} onPress={() => unpin.mutate()}>
                Unpin
              </Button>
            )
          }
        >
          This workspace stays at {versionName(enabled)}, whatever is installed.
        </Notice>
      )}
      <Table
        label="Versions"
        rows={plugin.versions}
        rowKey={(it) => it.digest}
        columns={[
          {
            header: "Version",
            cell: (it) => (
              <>
                <Row>
                  <strong>{versionName(it)}</strong>
                  {it.digest === plugin.digest && <Badge tone="success">Current</Badge>}
                  {it.digest === plugin.canary?.version.digest && (
                    <Badge tone="accent">Canary</Badge>
                  )}
                  {it.digest === pinned && <Badge>Pinned here</Badge>}
                  {it.withdrawn && <Badge tone="danger">Withdrawn</Badge>}
                </Row>
                {it.withdrawn && (
                  <Muted>
                    <Sentence text={it.withdrawn} />
                  </Muted>
                )}
              </>
            ),
          },
          { header: "Digest", cell: (it) => <code>{shortDigest(it.digest)}</code> },
          { header: "Signer", cell: (it) => signerName(it.signer) },
          { header: "Installed", cell: (it) => <Time at={it.installed_at} /> },
          { header: "Size", kind: "number", cell: (it) => size(it.size), hideOnPhone: true },
          can.manage && { header: "Actions", kind: "actions", cell: actions },
        ]}
      />
      {target && (
        <FormDialog
          title={`Roll back to ${versionName(target)}?`}
          submit="Roll back"
          done={`${plugin.name} is at ${versionName(target)}`}
          onSubmit={() => rollBack(plugin.name, target.digest)}
          onClose={() => setTarget(undefined)}
        >
          <p>
            Every workspace that is not pinned gets it at its next call. Grants and storage stay as
            they are.
          </p>
        </FormDialog>
      )}
    </>
  );
}

/** The host acts on whichever canary there is, and someone else may have changed that. */
async function checkCanary({ name, canary }: Schemas["PluginDetails"]): Promise<void> {
  const now = await tenon.request("GET", "/v1/plugins/{plugin}", { path: { plugin: name } });
  if (now.canary?.version.digest !== canary?.version.digest) {
    throw new Error("This canary has been ended or replaced meanwhile, so nothing was changed.");
  }
}

export function CanaryNotice({ plugin }: PluginProps): ReactNode {
  const { name, canary } = plugin;
  const can = useRights();
  const end = useAction(async () => {
    await checkCanary(plugin);
    // With no version named and no canary left, it would undo the current version.
    await rollBack(name, plugin.digest);
  }, "Canary ended");
  if (!canary) return null;
  const version = versionName(canary.version);
  const fared = ({ failed, ended }: Schemas["Calls"]): string =>
    `${count(failed)} of ${count(ended)}`;
  const actions = (
    <Row>
      <Button small isPending={end.isPending} onPress={() => end.mutate()}>
        End canary
      </Button>
      <DialogButton key={canary.version.digest} small label="Promote">
        {(close) => (
          <FormDialog
            title={`Promote ${version}?`}
            submit="Promote"
            done={`${name} is at ${version}`}
            onSubmit={async () => {
              await checkCanary(plugin);
              await tenon.request("POST", "/v1/plugins/{plugin}/promote", {
                path: { plugin: name },
              });
            }}
            onClose={close}
          >
            <p>
              It takes all calls, in every workspace that is not pinned. You can still roll back.
            </p>
          </FormDialog>
        )}
      </DialogButton>
    </Row>
  );
  return (
    <Notice
      tone="accent"
      title={`The canary ${version} takes ${canary.share} of the calls`}
      action={can.manageHost && actions}
    >
      Failed calls: {fared(canary.calls)} for the canary, and {fared(canary.other_calls)} for the
      current version.
    </Notice>
  );
}
