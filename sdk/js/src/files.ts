import { TenonError } from "./errors.ts";
import type { Abortable, Bytes, Schemas } from "./wire.ts";
import type { WorkspaceHandle } from "./workspace.ts";

export interface FileOptions extends Abortable {
  /** A project's id or name, for its folder in place of the workspace's. */
  project?: string | undefined;
}

export interface ReadOptions extends FileOptions {
  /** The first byte, and the last unless it is the file's. */
  range?: readonly [first: number, last?: number] | undefined;
}

export class Files {
  readonly #workspace: WorkspaceHandle;

  constructor(workspace: WorkspaceHandle) {
    this.#workspace = workspace;
  }

  async list(folder = "", { project, signal }: FileOptions = {}): Promise<Schemas["FileEntry"][]> {
    const call = { query: { project }, signal };
    if (/^\/*$/.test(folder)) return (await this.#workspace.request("GET", "/files", call)).entries;
    const response = await this.#open(folder, "folder", { project, signal });
    return ((await response.json()) as Schemas["Listing"]).entries;
  }

  /** Read the answer with `text()`, `blob()` or, as a stream, `body`. */
  get(path: string, options: ReadOptions = {}): Promise<Response> {
    return this.#open(path, "file", options);
  }

  /** Makes its folders. A file at that path is replaced only once all of `data` has arrived. */
  put(
    path: string,
    data: Bytes | string,
    { project, signal }: FileOptions = {},
  ): Promise<Schemas["FileEntry"]> {
    const body = typeof data === "string" ? new Blob([data]) : data;
    const call = { path: { path }, query: { project }, body, signal };
    return this.#workspace.request("PUT", "/files/{path}", call);
  }

  delete(
    path: string,
    { project, recursive, signal }: FileOptions & { recursive?: boolean } = {},
  ): Promise<undefined> {
    const call = { path: { path }, query: { project, recursive }, signal };
    return this.#workspace.request("DELETE", "/files/{path}", call);
  }

  async #open(path: string, wanted: "file" | "folder", options: ReadOptions): Promise<Response> {
    const { project, range, signal } = options;
    const headers = range && { Range: `bytes=${range[0]}-${range[1] ?? ""}` };
    const call = { path: { path }, query: { project }, headers, signal };
    const response = await this.#workspace.response("GET", "/files/{path}", call);
    // One route serves both, and a file may hold JSON that looks like a listing.
    const found = response.headers.has("Accept-Ranges") ? "file" : "folder";
    if (found === wanted) return response;
    await response.body?.cancel();
    const message = `${JSON.stringify(path)} is a ${found}, and not a ${wanted}`;
    throw new TenonError(400, { error: { code: "invalid_arguments", message } });
  }
}
