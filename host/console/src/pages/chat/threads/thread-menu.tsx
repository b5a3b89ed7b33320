import type { Schemas } from "@tenon/client";
import { FileJson, FileText, Link2, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useMe, useRights, useWorkspace } from "#host";
import {
  Confirm,
  download,
  FormDialog,
  Menu,
  MenuItem,
  TextField,
  useAction,
  useNavigate,
} from "#ui";
import { useProjects } from "../queries.ts";
import { useThreadLinks } from "./links.ts";
import { ShareDialog } from "./share-dialog.tsx";

interface DialogProps {
  thread: Schemas["Thread"];
  onClose: () => void;
}

export function ThreadMenu({ thread }: { thread: Schemas["Thread"] }): ReactNode {
  const can = useRights();
  const { who } = useMe();
  const workspace = useWorkspace();
  const project = useProjects().data?.find(({ id }) => id === thread.project);
  const [open, setOpen] = useState<"rename" | "share" | "delete">();
  const dialog = { thread, onClose: () => setOpen(undefined) };
  const mayChange = can.use && !thread.parent;
  const isOwn = mayChange && [thread.created_by, project?.owner].includes(who);
  const save = useAction(async (format: "md" | "json") => {
    const call = { path: { id: thread.id }, query: { format } };
    const response = await workspace.response("GET", "/threads/{id}/export", call);
    download(await response.blob(), `${thread.title || "thread"}.${format}`);
  });
  return (
    <>
      <Menu label="Actions for this thread">
        {mayChange && (
          <MenuItem icon={Pencil} onAction={() => setOpen("rename")}>
            Rename
          </MenuItem>
        )}
        {isOwn && (
          <MenuItem icon={Link2} onAction={() => setOpen("share")}>
            Share by link
          </MenuItem>
        )}
        <MenuItem icon={FileText} onAction={() => save.mutate("md")}>
          Export as Markdown
        </MenuItem>
        <MenuItem icon={FileJson} onAction={() => save.mutate("json")}>
          Export as JSON
        </MenuItem>
        {isOwn && (
          <MenuItem icon={Trash2} danger onAction={() => setOpen("delete")}>
            Delete
          </MenuItem>
        )}
      </Menu>
      {open === "rename" && <RenameDialog {...dialog} />}
      {open === "share" && <ShareDialog {...dialog} />}
      {open === "delete" && <DeleteDialog {...dialog} />}
    </>
  );
}

function RenameDialog({ thread, onClose }: DialogProps): ReactNode {
  const handle = useWorkspace().thread(thread.id);
  const [title, setTitle] = useState(thread.title);
  return (
    <FormDialog
      title="Rename thread"
      submit="Rename"
      onClose={onClose}
      onSubmit={() => handle.rename(title)}
    >
      <TextField label="Title" isRequired autoFocus value={title} onChange={setTitle} />
    </FormDialog>
  );
}

function DeleteDialog({ thread, onClose }: DialogProps): ReactNode {
  const handle = useWorkspace().thread(thread.id);
  const navigate = useNavigate();
  const linkTo = useThreadLinks();
  const remove = async (): Promise<void> => {
    await handle.delete();
    navigate(linkTo(), { replace: true });
  };
  return (
    <Confirm
      title="Delete this thread?"
      submit="Delete"
      done="Thread deleted"
      onClose={onClose}
      onSubmit={remove}
    >
      <p>
        The messages, attachments and links of <strong>{thread.title || "this thread"}</strong> will
        be lost, and any run stops. Files in its project stay.
      </p>
    </Confirm>
  );
}
