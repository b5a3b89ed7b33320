import { ConnectionError } from "@tenon/client";
import type { Workspace } from "#host";
import { pathOf } from "../../services/chosen-files.ts";
import type { Refusal } from "../../services/index.ts";

const READABLE = /\.(md|markdown|mdx|txt|text|rst|adoc|org|pdf|docx|xlsx|csv|tsv|html?|xhtml)$/i;

/** Of a folder, only what the service can read is uploaded. */
export function isReadable({ name }: File): boolean {
  return READABLE.test(name);
}

interface Upload {
  files: File[];
  folder: string;
  signal: AbortSignal;
  onProgress: (done: number) => void;
}

/** Gives the paths in the workspace of those that are stored. A file that is refused fails alone. */
export async function upload(
  workspace: Workspace,
  { files, folder, signal, onProgress }: Upload,
): Promise<{ paths: string[]; refused: Refusal[] }> {
  const parts = folder.trim().split("/");
  const place = parts.filter((part) => part && part !== ".");
  const paths: string[] = [];
  const refused: Refusal[] = [];
  for (const [done, file] of files.entries()) {
    onProgress(done);
    const path = [...place, pathOf(file)].join("/");
    try {
      // A browser reports a file that has changed since it was chosen as a broken connection.
      await file.slice(0, 1).arrayBuffer();
      await workspace.files.put(path, file, { signal });
      paths.push(path);
    } catch (error) {
      if (signal.aborted || error instanceof ConnectionError) throw error;
      refused.push({ source: pathOf(file), error: (error as Error).message });
    }
  }
  return { paths, refused };
}
