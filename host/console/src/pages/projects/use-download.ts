import type { UseMutationResult } from "@tanstack/react-query";
import { useWorkspace } from "#host";
import { download, useAction } from "#ui";
import { nameOf, type Place } from "./place.ts";

export function useDownload(file: Place): UseMutationResult<void, Error, void> {
  const workspace = useWorkspace();
  return useAction(async () => {
    const response = await workspace.files.get(file.path, { project: file.project });
    download(await response.blob(), nameOf(file));
  });
}
