import { AgentHandle } from "./agent.ts";
import { Approvals } from "./approvals.ts";
import { Files } from "./files.ts";
import type { Call, Transport } from "./http/transport.ts";
import type { Peer, PeerOptions } from "./peer/peer.ts";
import { ServiceHandle } from "./service.ts";
import { ThreadHandle } from "./thread/handle.ts";
import { Tools } from "./tools.ts";
import {
  type Abortable,
  type Answer,
  type InWorkspace,
  type Method,
  type Operation,
  type OptionsArgument,
  type Schemas,
  WORKSPACE,
  type WorkspaceRoute,
} from "./wire.ts";

export interface ThreadListing extends Abortable {
  /** Its id or its name. Absent, the threads that you have created. */
  project?: string | undefined;
  /** How many each request asks for. */
  pageSize?: number | undefined;
}

export class WorkspaceHandle {
  readonly name: string;
  readonly tools: Tools = new Tools(this);
  readonly files: Files = new Files(this);
  readonly approvals: Approvals = new Approvals(this);
  readonly #transport: Transport;

  constructor(transport: Transport, name: string) {
    this.#transport = transport;
    this.name = name;
  }

  agent(name: string): AgentHandle {
    return new AgentHandle(this, name);
  }

  thread(id: string): ThreadHandle {
    return new ThreadHandle(this, id);
  }

  service(name: string): ServiceHandle {
    return new ServiceHandle(this, name);
  }

  /** Opens one lasting connection, which is remade when it is lost. Close it when you have done. */
  async connect(options: PeerOptions = {}): Promise<Peer> {
    // Loaded now, so that a page which never connects does not carry it.
    const { Peer } = await import("./peer/peer.ts");
    return Peer.connect(this.#transport, this.name, options);
  }

  /** Those that are enabled, each with its methods. */
  async services(options?: Abortable): Promise<Schemas["ServiceSummary"][]> {
    return (await this.request("GET", "/services", options)).services;
  }

  /** All but the built-in `builder`. */
  async agents(options?: Abortable): Promise<Schemas["AgentSummary"][]> {
    return (await this.request("GET", "/agents", options)).agents;
  }

  /** Newest first. A page is fetched when the loop comes to it. */
  async *threads(listing: ThreadListing = {}): AsyncGenerator<Schemas["Thread"], void> {
    const { project, pageSize: limit, signal } = listing;
    let before: string | undefined;
    do {
      const query = { project, before, limit };
      const page: Schemas["Threads"] = await this.request("GET", "/threads", { query, signal });
      yield* page.threads;
      before = page.next ?? undefined;
    } while (before !== undefined);
  }

  /** Calls any route of the workspace by the rest of its path, and gives its JSON. */
  request<M extends Method, P extends WorkspaceRoute<M>>(
    method: M,
    route: P,
    ...[options]: OptionsArgument<Operation<M, InWorkspace<P>>, "workspace">
  ): Promise<Answer<Operation<M, InWorkspace<P>>>> {
    const answer = this.#transport.json(method, WORKSPACE + route, this.#within(options as Call));
    return answer as Promise<Answer<Operation<M, InWorkspace<P>>>>;
  }

  /** As `request`, but it leaves the body of a successful answer unread. */
  response<M extends Method, P extends WorkspaceRoute<M>>(
    method: M,
    route: P,
    ...[options]: OptionsArgument<Operation<M, InWorkspace<P>>, "workspace">
  ): Promise<Response> {
    return this.#transport.response(method, WORKSPACE + route, this.#within(options as Call));
  }

  #within(call: Call | undefined): Call {
    return { ...call, path: { ...call?.path, workspace: this.name } };
  }
}
