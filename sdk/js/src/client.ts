import { type TokenSource, tokenCredentials } from "./http/credentials.ts";
import { type Call, Transport, type TransportOptions } from "./http/transport.ts";
import { Session, type SessionOptions, sessionCredentials } from "./session.ts";
import type { Abortable, Answer, Method, Operation, OptionsArgument, Route } from "./wire.ts";
import { WorkspaceHandle } from "./workspace.ts";

export interface TenonOptions extends TransportOptions, SessionOptions {
  /** A token, or a function that gives one. That is called at first use, and again after a 401. */
  token?: TokenSource | undefined;
}

/** A client of one host. Creating it, or any of its handles, makes no request. */
export class Tenon {
  readonly session: Session;
  readonly #transport: Transport;
  readonly #workspaces = new Map<string, WorkspaceHandle>();

  constructor(options: TenonOptions) {
    const { url, fetch, retries, token } = options;
    const credentials = token === undefined ? sessionCredentials(options) : tokenCredentials(token);
    this.#transport = new Transport(options, credentials);
    this.session = new Session(this, () => new Tenon({ url, fetch, retries }), options);
  }

  /** One name always gives the same handle, so it can be a dependency of a React hook. */
  workspace(name = "default"): WorkspaceHandle {
    const handle = this.#workspaces.get(name) ?? new WorkspaceHandle(this.#transport, name);
    this.#workspaces.set(name, handle);
    return handle;
  }

  /** Who the token or the session is. */
  me(options?: Abortable): Promise<Answer<Operation<"GET", "/v1/me">>> {
    return this.request("GET", "/v1/me", options);
  }

  /** Calls any route, and gives its JSON. */
  request<M extends Method, P extends Route<M>>(
    method: M,
    route: P,
    ...[options]: OptionsArgument<Operation<M, P>>
  ): Promise<Answer<Operation<M, P>>> {
    return this.#transport.json(method, route, options as Call) as Promise<Answer<Operation<M, P>>>;
  }

  /** Calls any route, and leaves the body of a successful answer unread. */
  response<M extends Method, P extends Route<M>>(
    method: M,
    route: P,
    ...[options]: OptionsArgument<Operation<M, P>>
  ): Promise<Response> {
    return this.#transport.response(method, route, options as Call);
  }
}
