import type { Abortable, Schemas } from "./wire.ts";
import type { WorkspaceHandle } from "./workspace.ts";

export interface CallOptions extends Abortable {
  /** Adds what the plugin printed to the result, or to the error. */
  logs?: boolean | undefined;
}

export class Tools {
  readonly #workspace: WorkspaceHandle;

  constructor(workspace: WorkspaceHandle) {
    this.#workspace = workspace;
  }

  async list(options?: Abortable): Promise<Schemas["ToolSpec"][]> {
    return (await this.#workspace.request("GET", "/tools", options)).tools;
  }

  /** Aborting cancels the call on the host. One whose connection broke is never repeated. */
  call(
    tool: string,
    args: Record<string, unknown> = {},
    { logs, signal }: CallOptions = {},
  ): Promise<Schemas["CallResult"]> {
    const call = { path: { tool }, query: { logs }, body: args, signal };
    return this.#workspace.request("POST", "/tools/{tool}", call);
  }
}
