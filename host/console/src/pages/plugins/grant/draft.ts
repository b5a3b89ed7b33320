import type { Schemas } from "@tenon/client";
import { type Grant, whole } from "./change.ts";
import { hostOf, isPrivate } from "./hosts.ts";

export type Manifest = Schemas["Manifest"] | null | undefined;

/**
 * A grant while it is edited. The hosts that the manifest asks for are kept apart from `grant`,
 * because they can follow a setting as it is typed.
 */
export interface Draft {
  grant: Grant;
  /** By host. One with no answer is granted unless it is privileged. */
  answers: ReadonlyMap<string, boolean>;
  /** The grant at first, so that a part which is unticked can be ticked again. */
  had: Grant;
}

/** The setting that a host in a manifest stands for, if it is written `${config.KEY}`. */
export function settingOf(asked: string): string | undefined {
  return /^\$\{config\.(.+)\}$/.exec(asked)?.[1];
}

export function askedHosts(manifest: Manifest, config: Grant["config"]): string[] {
  const hosts = (manifest?.capabilities?.network?.hosts ?? []).map((asked) => {
    const key = settingOf(asked);
    return key ? hostOf(config[key] ?? manifest?.config?.[key]?.default ?? "") : asked;
  });
  return [...new Set(hosts.filter((host) => host !== undefined))];
}

/** Begins from what a plugin has, or if it is not enabled yet, from what it asks for. */
export function draftOf(manifest: Manifest, granted?: Schemas["Grant"]): Draft {
  if (!granted) {
    const { files, tools, models, sandboxes, events } = manifest?.capabilities ?? {};
    const asked = {
      files: files?.access ?? null,
      tools: tools?.names ?? [],
      models: models?.names ?? [],
      sandboxes: sandboxes?.names ?? [],
      events: events?.names ?? [],
    };
    return { grant: whole(asked), answers: new Map(), had: whole() };
  }
  const grant = whole(granted);
  const asked = askedHosts(manifest, grant.config);
  return {
    grant: { ...grant, hosts: grant.hosts.filter((host) => !asked.includes(host)) },
    answers: new Map(asked.map((host) => [host, grant.hosts.includes(host)])),
    had: grant,
  };
}

export function isAgreed({ answers }: Draft, host: string): boolean {
  return answers.get(host) ?? !isPrivate(host);
}

export function grantOf(manifest: Manifest, draft: Draft): Grant {
  const { grant } = draft;
  const agreed = askedHosts(manifest, grant.config).filter((host) => isAgreed(draft, host));
  const folder = grant.files ? grant.folder : null;
  const isMounted = folder !== null && "mount" in folder;
  return {
    ...grant,
    hosts: [...new Set([...agreed, ...grant.hosts])],
    folder,
    dotenv: isMounted && grant.dotenv,
    git_write: isMounted && grant.git_write,
  };
}

/** What each part of the consent screen is given. */
export interface Editing {
  manifest: Manifest;
  draft: Draft;
  edit: (change: Partial<Grant>) => void;
}
