/** In an address, in place of a project's id, which is never a word. */
export const WORKSPACE_FOLDER = "workspace";

/** A folder or a file. */
export interface Place {
  /** Absent in the workspace's folder. */
  project: string | undefined;
  /** "" at the top. */
  path: string;
}

export function within({ project, path }: Place, name: string): Place {
  return { project, path: path ? `${path}/${name}` : name };
}

export function nameOf({ path }: Place): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function folderHref({ project = WORKSPACE_FOLDER, path }: Place): string {
  return `/projects/${project}${path && `?${new URLSearchParams({ path })}`}`;
}
