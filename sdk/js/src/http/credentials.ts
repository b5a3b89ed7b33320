export type Proof = Record<string, string>;

/** How a client shows who it is. */
export interface Credentials {
  /** The headers for the next request. */
  proof(): Proof | Promise<Proof>;
  /** The host has answered 401 to `proof`. Says whether a second try could do better. */
  refused(proof: Proof): boolean;
}

export type TokenSource = string | (() => string | Promise<string>);

export function tokenCredentials(source: TokenSource): Credentials {
  if (typeof source === "string") return { proof: () => bearer(source), refused: () => false };
  let current: Proof | undefined;
  let arriving: Promise<Proof> | undefined;
  const renew = async (): Promise<Proof> => {
    current = bearer(await source());
    return current;
  };
  return {
    proof() {
      if (current) return current;
      arriving ??= renew().finally(() => {
        arriving = undefined;
      });
      return arriving;
    },
    refused(proof) {
      // Requests that were refused together share one new token.
      if (proof === current) current = undefined;
      return true;
    },
  };
}

function bearer(token: string): Proof {
  return { Authorization: `Bearer ${token.trim()}` };
}
