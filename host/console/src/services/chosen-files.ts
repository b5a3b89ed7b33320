/** A file that was chosen with its folder has that folder's name first. */
export function pathOf(file: File): string {
  return file.webkitRelativePath || file.name;
}

/** As in the command line, what is hidden within a folder is passed over. */
export function isInSight(file: File): boolean {
  const [, ...inner] = pathOf(file).split("/");
  return !inner.some((part) => part.startsWith(".") || part === "node_modules");
}
