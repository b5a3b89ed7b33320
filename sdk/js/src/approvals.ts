import type { Abortable, Schemas } from "./wire.ts";
import type { WorkspaceHandle } from "./workspace.ts";

type Approval = Schemas["Approval"];

/** Calls that the workspace's policy holds back until an admin decides. */
export class Approvals {
  readonly #workspace: WorkspaceHandle;

  constructor(workspace: WorkspaceHandle) {
    this.#workspace = workspace;
  }

  /** The open ones, oldest first: all for an admin, and for others their own. */
  async list(options?: Abortable): Promise<Approval[]> {
    return (await this.#workspace.request("GET", "/approvals", options)).approvals;
  }

  get(id: string, options?: Abortable): Promise<Approval> {
    return this.#workspace.request("GET", "/approvals/{id}", { ...options, path: { id } });
  }

  approve(id: string, options?: Abortable): Promise<Approval> {
    return this.#workspace.request("POST", "/approvals/{id}/approve", { ...options, path: { id } });
  }

  deny(id: string, options?: Abortable): Promise<Approval> {
    return this.#workspace.request("POST", "/approvals/{id}/deny", { ...options, path: { id } });
  }
}
