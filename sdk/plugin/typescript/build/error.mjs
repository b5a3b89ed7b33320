import { relative } from "node:path";

/** A fault that the author can mend. It is shown without a stack. */
export class BuildError extends Error {
  /**
   * @param {import("typescript").Node} node
   * @param {string} message
   */
  static at(node, message) {
    return new BuildError(`${place(node.getSourceFile(), node.getStart())}: ${message}`);
  }
}

/**
 * `FILE:LINE:COLUMN`, which terminals and editors open.
 * @param {import("typescript").SourceFile} file
 * @param {number} offset
 */
export function place(file, offset) {
  const { line, character } = file.getLineAndCharacterOfPosition(offset);
  return `${relative(".", file.fileName)}:${line + 1}:${character + 1}`;
}
