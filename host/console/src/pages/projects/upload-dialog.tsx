import { TenonError } from "@tenon/client";
import { type ReactNode, useState } from "react";
import { refresh, useWorkspace, type Workspace } from "#host";
import { Checkbox, FormDialog, Muted, plural, size, TextField } from "#ui";
import { Names, useDraft } from "../../manage/index.ts";
import { type Place, within } from "./place.ts";

async function checkAbsent(
  workspace: Workspace,
  { project, path }: Place,
  files: File[],
): Promise<void> {
  const entries = await workspace.files.list(path, { project }).catch((error: unknown) => {
    if (error instanceof TenonError && error.code === "not_found") return [];
    throw error;
  });
  const names = new Set(entries.map(({ name }) => name));
  const taken = files.find(({ name }) => names.has(name));
  if (taken)
    throw new Error(`\`${taken.name}\` is there already. Replace it, or choose another folder.`);
}

interface UploadDialogProps {
  files: File[];
  folder: Place;
  onClose: () => void;
}

export function UploadDialog({
  files,
  folder: { project, path },
  onClose,
}: UploadDialogProps): ReactNode {
  const workspace = useWorkspace();
  const { values, field } = useDraft({ path, replace: false });
  // After a failure, another try sends only these.
  const [waiting, setWaiting] = useState(files);
  const upload = async (): Promise<void> => {
    const folder = { project, path: values.path.split("/").filter(Boolean).join("/") };
    if (!values.replace) await checkAbsent(workspace, folder, waiting);
    for (const file of waiting) {
      await workspace.files.put(within(folder, file.name).path, file, { project });
      setWaiting((rest) => rest.filter((other) => other !== file));
    }
  };
  const close = (): void => {
    onClose();
    if (waiting.length < files.length) void refresh();
  };
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  return (
    <FormDialog
      title={`Upload ${plural(files.length, "file")}`}
      submit="Upload"
      done={`Uploaded ${plural(files.length, "file")}`}
      onSubmit={upload}
      onClose={close}
    >
      <p>
        <Names names={files.map(({ name }) => name)} /> <Muted>({size(bytes)})</Muted>
      </p>
      <TextField
        label="Into the folder"
        placeholder="The top"
        description="It is made if it is not there."
        mono
        {...field("path")}
      />
      <Checkbox label="Replace files of the same name" {...field("replace")} />
      {waiting.length < files.length && (
        <p role="status">
          {files.length - waiting.length} of {files.length} are stored.
        </p>
      )}
    </FormDialog>
  );
}
