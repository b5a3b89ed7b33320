/**
 * A browser's session is an HttpOnly cookie and a key that the page keeps. Neither works alone,
 * so another origin can neither use the cookie nor forge a request with it.
 */

import type { Tenon } from "./client.ts";
import { TenonError } from "./errors.ts";
import type { Credentials, Proof } from "./http/credentials.ts";
import type { Abortable, Answer, JsonBody, Operation } from "./wire.ts";

export const SESSION_HEADER = "Tenon-Session";
const KEY_ITEM = "tenon.session";
const OIDC_ITEM = "tenon.oidc";

/** `localStorage`, `sessionStorage` or the like. */
export interface KeyStorage {
  getItem(name: string): string | null;
  setItem(name: string, value: string): void;
  removeItem(name: string): void;
}

export interface SessionOptions {
  /** Where a browser session's key is kept: usually `localStorage`. */
  session?: KeyStorage | undefined;
  /** Called when the session has ended, by `signOut` or on the host. */
  onSignedOut?: (() => void) | undefined;
}

export type SignIn = JsonBody<Operation<"POST", "/v1/session">>;
export type SignInMethods = Answer<Operation<"GET", "/v1/session">>;
type OidcAttempt = Answer<Operation<"POST", "/v1/session/oidc">>;

export function sessionCredentials(options: SessionOptions): Credentials {
  return {
    proof(): Proof {
      const key = options.session?.getItem(KEY_ITEM);
      return key ? { [SESSION_HEADER]: key } : {};
    },
    refused(proof) {
      const key = options.session?.getItem(KEY_ITEM);
      if (!key) return false;
      // Another tab has signed in since the request left.
      if (key !== proof[SESSION_HEADER]) return true;
      forget(options);
      return false;
    },
  };
}

function forget({ session, onSignedOut }: SessionOptions): void {
  if (!session?.getItem(KEY_ITEM)) return;
  session.removeItem(KEY_ITEM);
  onSignedOut?.();
}

/** Signing in and out, for a page on the host's own origin. */
export class Session {
  readonly #tenon: Tenon;
  readonly #anonymous: () => Tenon;
  readonly #options: SessionOptions;

  /** Signing in is anonymous, so that a wrong password does not end the session that there is. */
  constructor(tenon: Tenon, anonymous: () => Tenon, options: SessionOptions) {
    this.#tenon = tenon;
    this.#anonymous = anonymous;
    this.#options = options;
  }

  /** Whether a key is kept. Only a request shows whether the host still takes it. */
  get active(): boolean {
    return Boolean(this.#options.session?.getItem(KEY_ITEM));
  }

  /** The ways to sign in beside a password. */
  methods(options?: Abortable): Promise<SignInMethods> {
    return this.#anonymous().request("GET", "/v1/session", options);
  }

  async signIn(body: SignIn, options?: Abortable): Promise<void> {
    const storage = this.#options.session;
    if (!storage) throw new TypeError("to sign in, create the client with `session: localStorage`");
    const { key } = await this.#anonymous().request("POST", "/v1/session", { ...options, body });
    storage.setItem(KEY_ITEM, key);
  }

  /** Gives the URL to go to. `storage` has to outlast the trip, as `sessionStorage` does. */
  async beginOidc(storage: KeyStorage, options?: Abortable): Promise<string> {
    const attempt = await this.#anonymous().request("POST", "/v1/session/oidc", options);
    storage.setItem(OIDC_ITEM, JSON.stringify(attempt));
    return attempt.url;
  }

  /** Signs in with the query that the issuer has sent the browser back with. */
  async finishOidc(storage: KeyStorage, search: string, options?: Abortable): Promise<void> {
    const query = new URLSearchParams(search);
    const attempt = JSON.parse(storage.getItem(OIDC_ITEM) ?? "null") as OidcAttempt | null;
    storage.removeItem(OIDC_ITEM);
    if (attempt?.state !== query.get("state")) throw refusal("this tab did not begin that sign-in");
    const code = query.get("code");
    if (!code) {
      const why = query.get("error_description") ?? query.get("error") ?? "it gave no code";
      throw refusal(`the identity provider refused: ${why}`);
    }
    await this.signIn({ oidc: { code, verifier: attempt.verifier } }, options);
  }

  /** The key is dropped even if the host cannot be told, and the cookie is useless without it. */
  async signOut(options?: Abortable): Promise<void> {
    try {
      await this.#tenon.request("POST", "/v1/logout", options);
    } catch (error) {
      if (!(error instanceof TenonError && error.code === "unauthorized")) throw error;
    } finally {
      forget(this.#options);
    }
  }
}

function refusal(message: string): TenonError {
  return new TenonError(401, { error: { code: "unauthorized", message, hint: "sign in again" } });
}
