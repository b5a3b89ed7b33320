// A model as its form holds it, and the way back.

import type { Schemas } from "@tenon/client";
import { filled } from "../../manage/index.ts";

/** In place of a secret's name, which it cannot be mistaken for. */
export const NEW_KEY = "(new)";

type Amount = number | null | undefined;

export interface ModelDraft {
  name: string;
  provider: string;
  baseUrl: string;
  model: string;
  /** A secret's name, `NEW_KEY`, or "" for no key. */
  secret: string;
  key: string;
  keyName: string;
  inputPrice: Amount;
  outputPrice: Amount;
  cacheReadPrice: Amount;
  cacheWritePrice: Amount;
  minutePrice: Amount;
  fallbacks: string[];
  context: Amount;
  retries: Amount;
  timeoutSeconds: Amount;
  maxOutputTokens: Amount;
  temperature: Amount;
  topP: Amount;
  reasoningEffort: string;
  voice: string;
  /** `KEY=VALUE` on each line. */
  options: string;
  allowHosts: string[];
}

export function toDraft(name: string, settings: Schemas["Model"]): ModelDraft {
  const { prices, defaults, options = {} } = settings;
  return {
    name,
    provider: settings.provider,
    baseUrl: settings.base_url ?? "",
    model: settings.model,
    secret: settings.secret ?? "",
    key: "",
    keyName: "",
    inputPrice: prices?.input,
    outputPrice: prices?.output,
    cacheReadPrice: prices?.cache_read,
    cacheWritePrice: prices?.cache_write,
    minutePrice: prices?.minute,
    fallbacks: settings.fallbacks ?? [],
    context: settings.context,
    retries: settings.retries,
    timeoutSeconds: settings.timeout_ms && settings.timeout_ms / 1000,
    maxOutputTokens: defaults?.max_output_tokens,
    temperature: defaults?.temperature,
    topP: defaults?.top_p,
    reasoningEffort: defaults?.reasoning_effort ?? "",
    voice: defaults?.voice ?? "",
    options: Object.entries(options)
      .map((pair) => pair.join("="))
      .join("\n"),
    allowHosts: settings.allow_hosts ?? [],
  };
}

export function toSettings(draft: ModelDraft): Schemas["Model"] {
  const prices = {
    input: draft.inputPrice ?? undefined,
    output: draft.outputPrice ?? undefined,
    cache_read: draft.cacheReadPrice,
    cache_write: draft.cacheWritePrice,
    minute: draft.minutePrice,
  };
  return {
    provider: draft.provider,
    model: draft.model,
    base_url: draft.baseUrl.trim(),
    secret: filled(draft.secret === NEW_KEY ? draft.keyName : draft.secret),
    prices: Object.values(prices).some((price) => typeof price === "number") ? prices : undefined,
    fallbacks: draft.fallbacks,
    context: draft.context,
    retries: draft.retries,
    timeout_ms: draft.timeoutSeconds && Math.round(draft.timeoutSeconds * 1000),
    defaults: {
      max_output_tokens: draft.maxOutputTokens,
      temperature: draft.temperature,
      top_p: draft.topP,
      reasoning_effort: filled(draft.reasoningEffort),
      voice: filled(draft.voice),
    },
    options: Object.fromEntries(draft.options.split("\n").filter(filled).map(option)),
    allow_hosts: draft.allowHosts,
  };
}

function option(line: string): [string, string] {
  const at = line.indexOf("=");
  if (at < 0) throw new Error(`the option \`${line.trim()}\` needs a value, as in KEY=VALUE`);
  return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
}
