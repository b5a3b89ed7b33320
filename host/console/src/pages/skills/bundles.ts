// From what a person has chosen to the arguments of the service's `add`.

import { isInSight, pathOf } from "../../services/chosen-files.ts";

const INSTRUCTIONS = "SKILL.md";
/** The service's own limit, checked here so that a wrong folder is not read into memory. */
const LARGEST = 32 * 2 ** 20;

/** One skill: the files of a folder, or by itself a ZIP archive or a SKILL.md. */
export interface Bundle {
  source: string;
  files: File[];
  isFolder: boolean;
}

export function bundleOfFile(file: File): Bundle {
  return { source: file.name, files: [file], isFolder: false };
}

/** The folder itself, unless it is a folder of skills. */
export function bundlesOfFolder(chosen: File[]): Bundle[] {
  const files = chosen.filter(isInSight);
  const skillsAt = (depth: number): string[] =>
    files
      .map((file) => pathOf(file).split("/"))
      .filter((parts) => parts.length === depth + 1 && /^skill\.md$/i.test(parts[depth] ?? ""))
      .map((parts) => parts.slice(0, depth).join("/"));
  const inner = skillsAt(1).length > 0 ? [] : skillsAt(2).sort();
  const top = chosen.slice(0, 1).flatMap((file) => pathOf(file).split("/", 1));
  return (inner.length > 0 ? inner : top).map((source) => ({
    source,
    files: files.filter((file) => pathOf(file).startsWith(`${source}/`)),
    isFolder: true,
  }));
}

export async function argumentsFor(bundle: Bundle): Promise<Record<string, unknown>> {
  const { source, files, isFolder } = bundle;
  if (files.reduce((sum, file) => sum + file.size, 0) > LARGEST)
    throw new Error("a skill may hold 32 MiB");
  const [only] = files;
  if (only && !isFolder) {
    const base64 = await base64Of(only);
    const isArchive = (await only.slice(0, 2).text()) === "PK";
    return isArchive ? { archive: base64 } : { files: [{ path: INSTRUCTIONS, base64 }] };
  }
  const given = async (file: File) => ({
    path: pathOf(file).slice(source.length + 1),
    base64: await base64Of(file),
  });
  return { files: await Promise.all(files.map(given)) };
}

async function base64Of(file: File): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  let binary = "";
  // A call takes only so many arguments.
  for (let at = 0; at < bytes.length; at += 8192)
    binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(binary);
}
