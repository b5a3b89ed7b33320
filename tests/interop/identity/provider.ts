// oidc-provider, and a person who signs in to it.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import type { TestContext } from "node:test";
import Provider, { type ClientMetadata } from "oidc-provider";
import { listen } from "./host.ts";

export const SCOPE = "tools";
const GROUPS: Record<string, string[]> = {
  ada: ["staff", "engineering"],
  bob: ["staff"],
  grace: ["platform"],
};

/** Its access tokens are JWTs, whose audience is the resource that was asked for. */
export async function startProvider(
  t: TestContext,
  { clients = [] as ClientMetadata[], tokenSeconds = 600 } = {},
): Promise<Provider> {
  const server = createServer();
  const issuer = `http://127.0.0.1:${await listen(t, server)}`;
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    clients,
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    scopes: ["openid", "offline_access", SCOPE],
    pkce: { required: () => true },
    rotateRefreshToken: true,
    ttl: { AccessToken: tokenSeconds, ClientCredentials: tokenSeconds },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
    extraTokenClaims: (_, token) =>
      "accountId" in token ? { groups: GROUPS[token.accountId] } : {},
    features: {
      clientCredentials: { enabled: true },
      registration: { enabled: true },
      resourceIndicators: {
        defaultResource: () => "urn:example:api",
        getResourceServerInfo: (_, audience) => ({
          audience,
          scope: SCOPE,
          accessTokenFormat: "jwt",
          jwt: { sign: { alg: "RS256" } },
        }),
      },
    },
  });
  server.on("request", provider.callback());
  return provider;
}

/** Signs in at `link` and consents. Returns where the provider then sends the browser. */
export async function authorise(link: URL, login: string): Promise<URL> {
  const cookies = new Map<string, string>();
  let url = link;
  const visit = async (body?: URLSearchParams) => {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const method = body ? "POST" : "GET";
    const response = await fetch(url, { method, headers, body, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie()) {
      cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    }
    return { location: response.headers.get("location"), page: await response.text() };
  };
  while (url.origin === link.origin) {
    let { location, page } = await visit();
    const prompt = page.match(/name="prompt" value="(\w+)"/)?.[1];
    if (prompt) ({ location, page } = await visit(new URLSearchParams({ prompt, login })));
    assert(location, page);
    url = new URL(location, url);
  }
  assert(url.searchParams.has("code"), `the provider refused: ${url.searchParams}`);
  return url;
}
