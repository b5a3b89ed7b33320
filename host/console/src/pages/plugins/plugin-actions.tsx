import { Ban, Copy, Eraser, Trash2, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { tenon, useRights, useWorkspace } from "#host";
import { Button, Checkbox, Confirm, Menu, MenuItem, useNavigate, useSearchParam } from "#ui";
import { changeTo, whole } from "./grant/change.ts";
import { ConsentDialog } from "./grant/consent-dialog.tsx";
import { InstallDialog } from "./install/install-dialog.tsx";
import type { PluginProps } from "./plugin-page.tsx";
import { takesGrant } from "./queries.ts";

export function PluginActions({ plugin, enabled }: PluginProps): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const navigate = useNavigate();
  // In the address, so that an install or the home page can lead straight to the consent screen.
  const [consent, setConsent] = useSearchParam("consent");
  const [open, setOpen] = useState<"copy" | "update" | "reset" | "disable" | "remove">();
  const close = (): void => setOpen(undefined);
  const mayEnable = takesGrant(plugin);
  const path = { name: enabled?.name ?? plugin.name };
  if (!mayEnable && !can.manageHost) return null;
  return (
    <>
      {mayEnable && (
        <Button variant="primary" onPress={() => setConsent("1")}>
          {enabled ? "Change grant" : "Enable"}
        </Button>
      )}
      <Menu label={`More for ${path.name}`}>
        {can.manageHost && (
          <MenuItem icon={Upload} onAction={() => setOpen("update")}>
            Install a new version
          </MenuItem>
        )}
        {mayEnable && (
          <MenuItem icon={Copy} onAction={() => setOpen("copy")}>
            Enable a copy
          </MenuItem>
        )}
        {enabled && (
          <MenuItem icon={Eraser} onAction={() => setOpen("reset")}>
            Reset grant
          </MenuItem>
        )}
        {enabled && (
          <MenuItem icon={Ban} danger onAction={() => setOpen("disable")}>
            Disable
          </MenuItem>
        )}
        {can.manageHost && !plugin.built_in && (
          <MenuItem icon={Trash2} danger onAction={() => setOpen("remove")}>
            Remove from the host
          </MenuItem>
        )}
      </Menu>
      {consent && mayEnable && (
        <ConsentDialog plugin={plugin.name} enabled={enabled} onClose={() => setConsent("")} />
      )}
      {open === "copy" && (
        <ConsentDialog
          asCopy
          plugin={plugin.name}
          onEnabled={({ name }) => navigate(`/plugins/${name}`)}
          onClose={close}
        />
      )}
      {open === "update" && <InstallDialog replacing={plugin} onClose={close} />}
      {open === "reset" && enabled && (
        <Confirm
          title={`Reset the grant of ${path.name}?`}
          submit="Reset grant"
          done="Grant reset"
          onSubmit={() =>
            workspace.request("POST", "/plugins/{name}", { path, body: changeTo(enabled, whole()) })
          }
          onClose={close}
        >
          <p>It stays enabled, and loses every permission, setting and secret.</p>
        </Confirm>
      )}
      {open === "disable" && enabled && <Disable {...{ plugin, enabled }} onClose={close} />}
      {open === "remove" && <Remove plugin={plugin} onClose={close} />}
    </>
  );
}

function Disable(props: Required<PluginProps> & { onClose: () => void }): ReactNode {
  const { plugin, enabled, onClose } = props;
  const { name } = enabled;
  const workspace = useWorkspace();
  const navigate = useNavigate();
  const [deleteData, setDeleteData] = useState(false);
  const disable = async (): Promise<void> => {
    await workspace.request("DELETE", "/plugins/{name}", {
      path: { name },
      query: { delete_data: deleteData },
    });
    navigate("/plugins");
  };
  return (
    <Confirm
      title={`Disable ${name}?`}
      submit="Disable"
      done={`Disabled ${name}`}
      onSubmit={disable}
      onClose={onClose}
    >
      <p>
        {plugin.driver ? "Its sandboxes end" : "Its tools leave this workspace"}, its running calls
        stop, and its grant is lost. What it has stored is {deleteData ? "deleted" : "kept"}.
      </p>
      {(enabled.is_service || plugin.manifest?.service) && (
        <Checkbox
          label="Also delete its data"
          description="All that it has stored in this workspace, for everyone. That cannot be undone."
          value={deleteData}
          onChange={setDeleteData}
        />
      )}
    </Confirm>
  );
}

function Remove({ plugin, onClose }: PluginProps & { onClose: () => void }): ReactNode {
  const navigate = useNavigate();
  const [deleteData, setDeleteData] = useState(false);
  const remove = async (): Promise<void> => {
    await tenon.request("DELETE", "/v1/plugins/{plugin}", {
      path: { plugin: plugin.name },
      query: { delete_data: deleteData },
    });
    navigate("/plugins");
  };
  return (
    <Confirm
      title={`Remove ${plugin.name}?`}
      submit="Remove"
      done={`Removed ${plugin.name}`}
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        All its versions are deleted
        {plugin.workspaces.length > 0 && `, and it is disabled in ${plugin.workspaces.join(", ")}`}.
      </p>
      <Checkbox
        label="Also delete what it has stored, in every workspace"
        value={deleteData}
        onChange={setDeleteData}
      />
    </Confirm>
  );
}
