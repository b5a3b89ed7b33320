// oidc-provider as the host's issuer, and the official MCP client finding its own way to it.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import {
  auth,
  Client,
  type OAuthClientProvider,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { decodeJwt, decodeProtectedHeader } from "jose";
import { Host } from "./host.ts";
import { authorise, SCOPE, startProvider } from "./provider.ts";

/** Nothing listens there: the code is read from the redirect. */
const REDIRECT = "http://127.0.0.1/callback";

/** What an application gives the MCP client: a browser, and somewhere to keep things. */
function application(login: string, scope?: string) {
  // biome-ignore lint/suspicious/noExplicitAny: it gives back what the client gave it
  const kept: Record<string, any> = {};
  const keep = (name: string) => (value: unknown) => {
    kept[name] = value;
  };
  const authProvider: OAuthClientProvider = {
    redirectUrl: REDIRECT,
    clientMetadata: { redirect_uris: [REDIRECT], token_endpoint_auth_method: "none", scope },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    redirectToAuthorization: keep("link"),
  };
  return {
    authProvider,
    signIn: async () => (await authorise(kept.link, login)).searchParams,
    token: (): string => kept.tokens.access_token,
  };
}

test("OIDC", async (t) => {
  const { issuer } = await startProvider(t);
  const host = await Host.start(t, {
    TENON_OIDC_ISSUER: issuer,
    TENON_OIDC_ADMIN_GROUP: "platform",
    TENON_OIDC_SCOPE: SCOPE,
  });
  await host.tenon(["user", "role", "group:staff", "viewer"]);
  await host.tenon(["user", "role", "group:engineering", "member"]);
  const endpoint = new URL("/v1/workspaces/default/mcp", host.url);

  async function tokenOf(login: string, resource = host.url): Promise<string> {
    const app = application(login, SCOPE);
    const client = { ...app.authProvider, validateResourceURL: async () => new URL(resource) };
    await auth(client, { serverUrl: host.url });
    const { code, iss } = Object.fromEntries(await app.signIn());
    await auth(client, { serverUrl: host.url, authorizationCode: code, iss });
    return app.token();
  }
  const me = (token: string) =>
    fetch(`${host.url}/v1/me`, { headers: { authorization: `Bearer ${token}` } });
  const whoami = async (token: string) =>
    JSON.parse(await host.tenon(["whoami", "--json"], { env: { TENON_TOKEN: token } }));

  await t.test("a person has the highest role of their groups", async () => {
    const token = await tokenOf("ada");
    assert.equal(decodeProtectedHeader(token).alg, "RS256");
    assert.partialDeepStrictEqual(await whoami(token), {
      host_admin: false,
      roles: { default: "member" },
    });
    assert.deepEqual((await whoami(await tokenOf("bob"))).roles, { default: "viewer" });
    assert.deepEqual((await whoami(await tokenOf("stranger"))).roles, {});
    assert.equal((await whoami(await tokenOf("grace"))).host_admin, true);
  });

  await t.test("the issuer's token for another service is refused", async () => {
    assert.equal((await me(await tokenOf("ada", "urn:example:other"))).status, 401);
  });

  await t.test("a token for the MCP endpoint makes an administrator a member", async () => {
    const { host_admin, roles } = await whoami(await tokenOf("grace", endpoint.href));
    assert.deepEqual({ host_admin, roles }, { host_admin: false, roles: { default: "member" } });
  });

  async function callTool(scope?: string): Promise<void> {
    const app = application("ada", scope);
    const transport = () => new StreamableHTTPClientTransport(endpoint, app);
    const client = new Client({ name: "interop", version: "0" });
    const refused = transport();
    await assert.rejects(client.connect(refused), UnauthorizedError);
    await refused.finishAuth(await app.signIn());
    assert.equal(decodeJwt(app.token()).aud, endpoint.href);

    await client.connect(transport());
    const path = `${randomUUID()}.txt`;
    const written = await client
      .callTool({ name: "files_write", arguments: { path, content: "from Ada" } })
      .finally(() => client.close());
    assert(!written.isError, JSON.stringify(written));
    assert.equal(await host.tenon(["files", "get", path]), "from Ada");
  }

  await t.test("the MCP client signs in, given the URL and a scope", () => callTool(SCOPE));
  await t.test("the MCP client signs in, given only the URL", () => callTool());
});
