import type { Schemas } from "@tenon/client";
import { Download, File, FileQuestion, Folder } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRights, useWorkspace } from "#host";
import { Button, count, Empty, Link, size, Table, Time } from "#ui";
import { RowMenu, removal } from "../../manage/index.ts";
import styles from "./files.module.css";
import { folderHref, type Place, within } from "./place.ts";
import { PreviewDialog } from "./preview-dialog.tsx";
import { useDownload } from "./use-download.ts";

type Entry = Schemas["FileEntry"];

const ICONS = { file: File, folder: Folder, other: FileQuestion };
/** A folder may hold many thousands, which would stall the page. */
const AT_ONCE = 200;

export function FileTable({ folder, entries }: { folder: Place; entries: Entry[] }): ReactNode {
  const can = useRights();
  const [shown, setShown] = useState(AT_ONCE);
  const rank = ({ kind }: Entry): number => (kind === "folder" ? 0 : 1);
  return (
    <>
      <Table
        label="Files"
        rows={entries.toSorted((a, b) => rank(a) - rank(b)).slice(0, shown)}
        rowKey={({ name }) => name}
        empty={
          <Empty icon={Folder} title="This folder is empty">
            {can.use ? "Upload files for tools to read." : "Members can upload files."} What tools
            write shows here too.
          </Empty>
        }
        columns={[
          {
            header: "Name",
            cell: (entry) => <Opener entry={entry} place={within(folder, entry.name)} />,
          },
          {
            header: "Size",
            kind: "number",
            cell: (entry) => entry.kind === "file" && size(entry.size),
          },
          {
            header: "Changed",
            kind: "number",
            cell: ({ modified_at }) => modified_at && <Time at={modified_at} />,
          },
          {
            header: "Actions",
            kind: "actions",
            cell: (entry) => <EntryActions entry={entry} place={within(folder, entry.name)} />,
          },
        ]}
      />
      {entries.length > shown && (
        <Button onPress={() => setShown(shown + AT_ONCE)}>
          Show more of {count(entries.length)}
        </Button>
      )}
    </>
  );
}

interface OfEntry {
  entry: Entry;
  place: Place;
}

function Opener({ entry, place }: OfEntry): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const Icon = ICONS[entry.kind];
  return (
    <span className={styles.entry}>
      <Icon />
      {entry.kind === "folder" && <Link href={folderHref(place)}>{entry.name}</Link>}
      {entry.kind === "file" && (
        <button type="button" aria-haspopup="dialog" onClick={() => setOpen(true)}>
          {entry.name}
        </button>
      )}
      {entry.kind === "other" && entry.name}
      {isOpen && <PreviewDialog entry={entry} place={place} onClose={() => setOpen(false)} />}
    </span>
  );
}

function EntryActions({ entry: { name, kind }, place }: OfEntry): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const save = useDownload(place);
  const recursive = kind === "folder";
  return (
    <RowMenu
      of={name}
      actions={[
        kind === "file" && { label: "Download", icon: Download, run: () => save.mutate() },
        can.use &&
          removal({
            verb: "Delete",
            name,
            warning: recursive
              ? "The folder is lost, with all that it holds."
              : "It cannot be brought back.",
            remove: () => workspace.files.delete(place.path, { project: place.project, recursive }),
          }),
      ]}
    />
  );
}
