// oidc-provider, with a sign-in page of its own: the package's loads a font from the internet.

import { generateKeyPairSync } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import Provider from "oidc-provider";
import { serve } from "./loopback.ts";

export const CLIENT_ID = "tenon-console";
const GROUPS: Record<string, string[]> = { grace: ["engineering"] };
const PAGE = `<!doctype html><link rel="icon" href="data:,">
  <form><label>Account <input name="account"></label><button>Continue</button></form>`;

export async function startIssuer(): Promise<string> {
  const url = await serve((request, response) =>
    request.url?.startsWith("/interaction/")
      ? interact(provider, request, response)
      : provider.callback()(request, response),
  );
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(url, {
    clients: [
      {
        client_id: CLIENT_ID,
        // A native client may return to any port of loopback, and the host chooses its own.
        application_type: "native",
        redirect_uris: ["http://127.0.0.1/console/sign-in", "http://127.0.0.1/oauth/callback"],
        token_endpoint_auth_method: "none",
      },
    ],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    claims: { openid: ["sub", "groups"] },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, groups: GROUPS[sub] }) }),
  });
  return url;
}

async function interact(provider: Provider, request: IncomingMessage, response: ServerResponse) {
  const accountId = new URL(request.url ?? "", provider.issuer).searchParams.get("account");
  if (!accountId) return response.setHeader("content-type", "text/html").end(PAGE);
  const grant = new provider.Grant({ accountId, clientId: CLIENT_ID });
  grant.addOIDCScope("openid");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}
