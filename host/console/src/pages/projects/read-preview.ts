// Anyone may have written a file, so it is shown as text or as a raster image, and never as a document.

import type { Workspace } from "#host";
import type { Place } from "./place.ts";

export type Preview =
  | { kind: "image"; image: Blob }
  | { kind: "text"; text: string; extension: string; isCut: boolean }
  | { kind: "none" };

export const TEXT_BYTES = 256 * 1024;
const IMAGE_BYTES = 20 * 1024 * 1024;
/** SVG is not among them, since it can hold scripts and links. */
const RASTERS = ["avif", "bmp", "gif", "jpeg", "jpg", "png", "webp"];

export async function readPreview(
  workspace: Workspace,
  { project, path }: Place,
  bytes: number,
  signal: AbortSignal,
): Promise<Preview> {
  const extension = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  if (RASTERS.includes(extension)) {
    if (bytes > IMAGE_BYTES) return { kind: "none" };
    const data = await (await workspace.files.get(path, { project, signal })).blob();
    // The type is set here, and never taken from the host or the content.
    return { kind: "image", image: new Blob([data], { type: `image/${extension}` }) };
  }
  const isCut = bytes > TEXT_BYTES;
  const range = isCut ? ([0, TEXT_BYTES - 1] as const) : undefined;
  const text = await (await workspace.files.get(path, { project, range, signal })).text();
  const isBinary = text.includes("\0") || extension === "pdf";
  return isBinary ? { kind: "none" } : { kind: "text", text, extension, isCut };
}
