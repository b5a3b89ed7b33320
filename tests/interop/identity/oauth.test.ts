// oidc-provider as the OAuth server of a secret, and an API that verifies its tokens.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { type TestContext, test } from "node:test";
import { createRemoteJWKSet, type JWTPayload, jwtVerify } from "jose";
import type { ClientMetadata } from "oidc-provider";
import { Host, listen } from "./host.ts";
import { authorise, SCOPE, startProvider } from "./provider.ts";

/** Basic authentication must form-encode these characters. */
const CLIENT_SECRET = "a secret: 100% +/=&";

async function setUp(t: TestContext, client: Partial<ClientMetadata>, tokenSeconds?: number) {
  const host = await Host.start(t);
  const redirect_uris = [`${host.url}/oauth/callback`];
  const clients = [{ client_id: "tenon", redirect_uris, ...client }];
  const provider = await startProvider(t, { clients, tokenSeconds });
  const { issuer } = provider;
  const grants: unknown[] = [];
  provider.on("grant.success", ({ oidc }) => grants.push(oidc.params?.grant_type));

  const keys = createRemoteJWKSet(new URL(`${issuer}/jwks`));
  const api = createServer(({ url, headers }, response) => {
    if (url === "/refuse") return response.writeHead(401).end();
    const token = headers.authorization?.replace(/^Bearer /, "") ?? "";
    jwtVerify(token, keys, { issuer, audience: "urn:example:api", clockTolerance: 5 }).then(
      ({ payload }) => response.end(JSON.stringify({ ...payload, token })),
      (error) => response.writeHead(401).end(String(error)),
    );
  });
  const address = `127.0.0.1:${await listen(t, api)}`;

  const terms = [`--host=${address}`, `--token-url=${issuer}/token`, `--scope=${SCOPE}`];
  if (client.grant_types?.includes("authorization_code")) {
    // OIDC gives a refresh token only for this scope, and that only with this prompt.
    terms.push(`--authorize-url=${issuer}/auth?prompt=consent`, "--scope=offline_access");
  }
  const input = client.client_secret;
  await host.tenon(["secret", "set", "API", "--client-id=tenon", ...terms], { input });
  await host.enableProbe(`--allow-host=${address}`, "--secret=API");

  async function request(path: string) {
    const headers = { authorization: `Bearer ${(await host.probe("env")).API}` };
    return host.probe("http", { url: `http://${address}${path}`, headers });
  }
  /** Those of the token that the API got from the plugin. */
  async function claims(): Promise<JWTPayload> {
    const { status, body } = await request("/");
    assert.equal(status, 200, body);
    return JSON.parse(body);
  }
  async function connect(): Promise<void> {
    const link = new URL(await host.tenon(["secret", "connect", "API"]));
    const page = await fetch(await authorise(link, "ada"));
    assert.equal(page.status, 200, await page.text());
  }
  return { host, provider, grants, claims, connect, refuse: () => request("/refuse") };
}

test("client credentials get a token, which is kept until it is refused", async (t) => {
  const { grants, claims, refuse } = await setUp(t, {
    client_secret: CLIENT_SECRET,
    grant_types: ["client_credentials"],
    response_types: [],
  });
  const first = await claims();
  assert.partialDeepStrictEqual(first, { client_id: "tenon", scope: SCOPE, token: "[redacted]" });
  assert.equal((await claims()).jti, first.jti);
  await refuse();
  assert.notEqual((await claims()).jti, first.jti);
  assert.deepEqual(grants, ["client_credentials", "client_credentials"]);
});

const grant_types = ["authorization_code", "refresh_token"];

test("rotated refresh tokens outlast a kill, until the provider revokes them", async (t) => {
  const client = { grant_types, client_secret: CLIENT_SECRET };
  const { host, provider, grants, claims, connect, refuse } = await setUp(t, client);
  const issued: { destroy(): Promise<void> }[] = [];
  provider.on("refresh_token.saved", (token) => issued.push(token));
  await connect();
  assert.equal((await claims()).sub, "ada");
  await refuse();
  await claims();

  // The provider ends the whole grant if it sees a spent refresh token again.
  await host.restart();
  await refuse();
  assert.equal((await claims()).sub, "ada");
  assert.deepEqual(grants, ["authorization_code", "refresh_token", "refresh_token"]);
  assert.equal(issued.length, 3);

  await issued[2].destroy();
  await refuse();
  await assert.rejects(claims(), /invalid_grant.*tenon secret connect API/s);
});

test("a public client's token is renewed as it ages", { timeout: 120_000 }, async (t) => {
  const client = { grant_types, token_endpoint_auth_method: "none" as const };
  const { grants, claims, connect } = await setUp(t, client, 2);
  await connect();
  const first = await claims();
  while ((await claims()).jti === first.jti);
  assert.deepEqual(grants.slice(0, 2), ["authorization_code", "refresh_token"]);
});
