import type { Schemas } from "@tenon/client";
import { Download, FileX } from "lucide-react";
import { lazy, type ReactNode, Suspense, useCallback, useState } from "react";
import { useWorkspaceQuery } from "#host";
import { Button, CodeBlock, Dialog, Empty, Loaded, Loading, Muted, Row, Stack, size } from "#ui";
import styles from "./files.module.css";
import type { Place } from "./place.ts";
import { type Preview, readPreview, TEXT_BYTES } from "./read-preview.ts";
import { useDownload } from "./use-download.ts";

const Markdown = lazy(async () => ({
  default: (await import("../chat/timeline/markdown.tsx")).Markdown,
}));
const Sheet = lazy(() => import("./sheet.tsx"));

interface PreviewDialogProps {
  entry: Schemas["FileEntry"];
  place: Place;
  onClose: () => void;
}

export function PreviewDialog({ entry, place, onClose }: PreviewDialogProps): ReactNode {
  const save = useDownload(place);
  const preview = useWorkspaceQuery(
    ["files", "preview", place],
    (workspace, signal) => readPreview(workspace, place, entry.size, signal),
    { staleTime: "static", gcTime: 0 },
  );
  const isCut = preview.data?.kind === "text" && preview.data.isCut;
  return (
    <Dialog title={entry.name} onClose={onClose} wide isDismissable>
      <Stack gap={3}>
        <Row justify="between">
          <Muted>
            {isCut && `The first ${size(TEXT_BYTES)} of `}
            {size(entry.size)}
          </Muted>
          <Button small icon={Download} isPending={save.isPending} onPress={() => save.mutate()}>
            Download
          </Button>
        </Row>
        <Suspense fallback={<Loading />}>
          <Loaded query={preview}>
            {(preview) => <Content name={entry.name} preview={preview} />}
          </Loaded>
        </Suspense>
      </Stack>
    </Dialog>
  );
}

const noPreview = (
  <Empty icon={FileX} title="No preview">
    Text and common images are shown here. Download this one to open it.
  </Empty>
);

function Content({ name, preview }: { name: string; preview: Preview }): ReactNode {
  if (preview.kind === "none") return noPreview;
  if (preview.kind === "image") return <Picture name={name} image={preview.image} />;
  const { text, extension } = preview;
  if (extension === "csv" || extension === "tsv") return <Sheet name={name} text={text} />;
  if (extension === "md") return <Markdown text={text} />;
  return <CodeBlock code={text} language={extension} full />;
}

function Picture({ name, image }: { name: string; image: Blob }): ReactNode {
  const [isBroken, setBroken] = useState(false);
  const load = useCallback(
    (element: HTMLImageElement) => {
      const url = URL.createObjectURL(image);
      element.src = url;
      return () => URL.revokeObjectURL(url);
    },
    [image],
  );
  if (isBroken) return noPreview;
  return <img ref={load} alt={name} className={styles.picture} onError={() => setBroken(true)} />;
}
