import { idempotent } from "./http/retry.ts";
import type { SendOptions, ThreadHandle } from "./thread/handle.ts";
import { type Message, toWire } from "./thread/message.ts";
import type { Abortable, Schemas } from "./wire.ts";
import type { WorkspaceHandle } from "./workspace.ts";

export interface StartOptions extends Omit<Schemas["NewThread"], "agent" | "message">, SendOptions {
  /** Begins the first run at once. */
  message?: Message | undefined;
}

export class AgentHandle {
  readonly workspace: WorkspaceHandle;
  readonly name: string;

  constructor(workspace: WorkspaceHandle, name: string) {
    this.workspace = workspace;
    this.name = name;
  }

  /** Its active version. */
  get(options?: Abortable): Promise<Schemas["AgentSummary"]> {
    const path = { name: this.name };
    return this.workspace.request("GET", "/agents/{name}", { ...options, path });
  }

  /** Saves a new version, or creates the agent. With `activate: false` the active one stays. */
  save(
    definition: Schemas["Agent"],
    { activate, signal }: Abortable & { activate?: boolean } = {},
  ): Promise<Schemas["AgentSummary"]> {
    const call = { path: { name: this.name }, query: { activate }, body: definition, signal };
    return this.workspace.request("PUT", "/agents/{name}", call);
  }

  /** Creates a thread. */
  async start(options: StartOptions = {}): Promise<ThreadHandle> {
    const { message, idempotencyKey, signal, ...thread } = options;
    const first = message === undefined ? undefined : await toWire(message);
    const body = { ...thread, agent: this.name, message: first };
    const headers = idempotent(idempotencyKey);
    const { id } = await this.workspace.request("POST", "/threads", { body, headers, signal });
    return this.workspace.thread(id);
  }
}
