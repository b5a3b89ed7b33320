import { ClosedError, ConnectionError, TenonError } from "../errors.ts";
import type { Abortable, Method } from "../wire.ts";
import { address, type Parameters } from "./address.ts";
import type { Credentials } from "./credentials.ts";
import { readFailure, strayPage } from "./failure.ts";
import { backOff, mayRetry } from "./retry.ts";

export interface TransportOptions {
  /** The host's address, as in `https://tenon.example.com`. */
  url: string | URL;
  /** In place of the global one. */
  fetch?: typeof fetch | undefined;
  /** How often a request is repeated, where that is safe. Absent, 3. */
  retries?: number | undefined;
}

export interface Call extends Abortable {
  path?: Parameters;
  query?: Parameters;
  headers?: Record<string, string>;
  body?: unknown;
}

/** Where the host is, and how to ask it directly. */
export interface Endpoint {
  base: string;
  fetch: typeof fetch;
  credentials: Credentials;
}

/** Takes a request to the host. `path` has the query, and no origin. */
export type Carrier = (path: string, init: RequestInit) => Promise<Response>;

/** A carrier's connection has shown who it is already. */
const PROVEN: Credentials = { proof: () => ({}), refused: () => false };

type Reader<T> = (response: Response) => T | Promise<T>;

/** Sends requests with their credentials, and repeats those that may be repeated. */
export class Transport {
  readonly endpoint: Endpoint;
  readonly #carry: Carrier;
  readonly #retries: number;
  readonly #credentials: Credentials;

  constructor(options: TransportOptions, credentials: Credentials, carrier?: Carrier) {
    const { url, fetch, retries = 3 } = options;
    if (!/^https?:\/\//i.test(String(url))) {
      throw new TypeError("the host's URL has to begin with http:// or https://");
    }
    const { origin, pathname } = new URL(url);
    const base = origin + pathname.replace(/\/+$/, "");
    // Browsers refuse a `fetch` that is called as another object's method.
    const send: Endpoint["fetch"] = (...request) => (fetch ?? globalThis.fetch)(...request);
    this.endpoint = { base, fetch: send, credentials };
    this.#carry = carrier ?? ((path, init) => send(base + path, init));
    this.#retries = retries;
    this.#credentials = carrier ? PROVEN : credentials;
  }

  /** One whose requests go by `carrier` in place of HTTP. */
  over(carrier: Carrier): Transport {
    const { base, fetch, credentials } = this.endpoint;
    return new Transport({ url: base, fetch, retries: this.#retries }, credentials, carrier);
  }

  response(method: Method, route: string, call: Call = {}): Promise<Response> {
    return this.#exchange(method, route, call, (response) => response);
  }

  json(method: Method, route: string, call: Call = {}): Promise<unknown> {
    return this.#exchange(method, route, call, async (response): Promise<unknown> => {
      const type = response.headers.get("Content-Type") ?? "";
      if (type.includes("json")) return response.json();
      await response.body?.cancel();
      // The console answers every path below its own, and so may a proxy's sign-in page.
      if (type.startsWith("text/html") && route.startsWith("/v1/")) throw strayPage(response);
      return undefined;
    });
  }

  async #exchange<T>(method: Method, route: string, call: Call, read: Reader<T>): Promise<T> {
    const path = address(route, call.path, call.query);
    const headers = new Headers(call.headers);
    const body = encode(call.body, headers);
    const isRepeatable = method === "GET" || headers.has("Idempotency-Key");
    let failures = 0;
    let hasRenewed = false;
    for (;;) {
      const proof = await this.#credentials.proof();
      for (const [name, value] of Object.entries(proof)) headers.set(name, value);
      try {
        return await this.#attempt(path, { method, headers, body, signal: call.signal }, read);
      } catch (error) {
        if (error instanceof TenonError && error.status === 401) {
          if (!this.#credentials.refused(proof) || hasRenewed) throw error;
          hasRenewed = true;
        } else {
          if (failures >= this.#retries || !mayRetry(error, isRepeatable)) throw error;
          await backOff(failures++, error, call.signal);
        }
      }
    }
  }

  async #attempt<T>(path: string, init: RequestInit, read: Reader<T>): Promise<T> {
    try {
      // A redirect would turn a POST into a GET, and could take a session's key elsewhere.
      const response = await this.#carry(path, { ...init, redirect: "manual" });
      if (response.ok) return await read(response);
      const retryAfter = response.headers.get("Retry-After");
      throw readFailure(response.status, await response.text(), retryAfter);
    } catch (cause) {
      init.signal?.throwIfAborted();
      if (cause instanceof TenonError || cause instanceof ClosedError) throw cause;
      throw new ConnectionError(`no answer from the host at ${this.endpoint.base}`, { cause });
    }
  }
}

function encode(body: unknown, headers: Headers): BodyInit | undefined {
  if (body === undefined) return undefined;
  const isBytes = body instanceof Blob || body instanceof ArrayBuffer || body instanceof Uint8Array;
  if (!headers.has("Content-Type")) {
    headers.set("Content-Type", isBytes ? "application/octet-stream" : "application/json");
  }
  return isBytes ? (body as BodyInit) : JSON.stringify(body);
}
