// A secret as its form holds it, and the way back.

import type { Schemas } from "@tenon/client";
import { filled } from "../../manage/index.ts";

export interface SecretDraft {
  name: string;
  /** A key, or the OAuth grant that gets a token. */
  source: "key" | "client" | "code";
  personal: boolean;
  inSandbox: boolean;
  value: string;
  hosts: string[];
  place: "usual" | "header" | "query";
  placeName: string;
  authorizeUrl: string;
  tokenUrl: string;
  clientId: string;
  scopes: string[];
}

export function toDraft(name: string, terms: Schemas["SecretTerms"]): SecretDraft {
  const { oauth, header, query } = terms;
  return {
    name,
    source: oauth ? (oauth.authorize_url ? "code" : "client") : "key",
    personal: terms.personal ?? false,
    inSandbox: terms.in_sandbox ?? false,
    value: "",
    hosts: terms.hosts ?? [],
    place: header ? "header" : query ? "query" : "usual",
    placeName: header ?? query ?? "",
    authorizeUrl: oauth?.authorize_url ?? "",
    tokenUrl: oauth?.token_url ?? "",
    clientId: oauth?.client_id ?? "",
    scopes: oauth?.scopes ?? [],
  };
}

export function isSharedKey({ source, personal }: SecretDraft): boolean {
  return source === "key" && !personal;
}

/** Passes over what was typed into fields that a later choice has hidden. */
export function toRequest(draft: SecretDraft): Schemas["NewSecret"] {
  const { source, place, hosts, scopes } = draft;
  const personal = draft.personal && source !== "client";
  const oauth = {
    authorize_url: source === "code" ? draft.authorizeUrl.trim() : undefined,
    token_url: draft.tokenUrl.trim(),
    client_id: draft.clientId.trim(),
    scopes,
  };
  return {
    terms: {
      hosts,
      personal,
      ...(draft.inSandbox && isSharedKey(draft) && { in_sandbox: true }),
      ...(place !== "usual" && { [place]: draft.placeName.trim() }),
      ...(source !== "key" && { oauth }),
    },
    value: personal && source === "key" ? undefined : filled(draft.value),
  };
}
