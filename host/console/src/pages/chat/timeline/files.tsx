import type { UseMutationResult } from "@tanstack/react-query";
import type { PartOf } from "@tenon/client";
import { Download } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { useWorkspace, useWorkspaceQuery } from "#host";
import { Button, Dialog, download, Row, size, useAction } from "#ui";
import styles from "./files.module.css";
import { useThreadScope } from "./scope.ts";

type FilePart = PartOf<"file">;
type Saved = Pick<FilePart, "blob" | "name">;

/** Not SVG: opened in a tab of its own, it would be a page of the console's origin. */
const PICTURES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

export function useDownload(): UseMutationResult<void, Error, Saved> {
  const thread = useWorkspace().thread(useThreadScope().thread.id);
  return useAction(async ({ blob, name }: Saved) =>
    download(await thread.blob(blob), name ?? "file"),
  );
}

export function Files({ files }: { files: readonly FilePart[] }): ReactNode {
  if (files.length === 0) return null;
  const distinct = new Map(files.map((file) => [`${file.blob} ${file.name}`, file]));
  return (
    <div className={styles.files}>
      {[...distinct].map(([key, file]) =>
        PICTURES.includes(file.mime_type) ? (
          <Thumbnail key={key} file={file} />
        ) : (
          <DownloadButton key={key} file={file} />
        ),
      )}
    </div>
  );
}

function DownloadButton({ file }: { file: FilePart }): ReactNode {
  const save = useDownload();
  return (
    <Button icon={Download} isPending={save.isPending} onPress={() => save.mutate(file)}>
      <span className={styles.fileName}>{file.name ?? file.mime_type}</span>
      <small className="muted">{size(file.size)}</small>
    </Button>
  );
}

function Thumbnail({ file }: { file: FilePart }): ReactNode {
  const { id } = useThreadScope().thread;
  const [isOpen, setOpen] = useState(false);
  const [isBroken, setBroken] = useState(false);
  const { data, error } = useWorkspaceQuery(
    ["chat", "picture", id, file.blob],
    async (workspace, signal) => {
      const bytes = await workspace.thread(id).blob(file.blob, { signal });
      return new Blob([bytes], { type: file.mime_type });
    },
    { staleTime: "static", gcTime: 60_000 },
  );
  if (error || isBroken) return <DownloadButton file={file} />;
  const name = file.name ?? "Image";
  const picture = data && <Picture data={data} name={name} onError={() => setBroken(true)} />;
  return (
    <>
      <button
        type="button"
        className={styles.thumbnail}
        aria-label={`Enlarge ${name}`}
        onClick={() => setOpen(true)}
      >
        {picture}
      </button>
      {isOpen && (
        <Dialog title={name} wide isDismissable onClose={() => setOpen(false)}>
          <div className={styles.enlarged}>{picture}</div>
          <Row justify="end">
            <DownloadButton file={file} />
          </Row>
        </Dialog>
      )}
    </>
  );
}

interface PictureProps {
  data: Blob;
  name: string;
  onError: () => void;
}

function Picture({ data, name, onError }: PictureProps): ReactNode {
  const show = useCallback(
    (image: HTMLImageElement) => {
      const url = URL.createObjectURL(data);
      image.src = url;
      return () => URL.revokeObjectURL(url);
    },
    [data],
  );
  return <img ref={show} alt={name} onError={onError} />;
}
