// What the methods of the `ota` service give.

import type { UseQueryResult } from "@tanstack/react-query";
import { type OfService, type Service, useMethod } from "../../services/index.ts";

/** Devices' reports bring no event, but for the one that halts a rollout. */
export const POLL_MS = 15_000;

export type Channel = "develop" | "beta" | "stable";

export interface Release {
  model: string;
  version: string;
  size: number;
  notes: string;
  published_at: string;
  status: "rolling" | "paused" | "halted" | "rolled_back";
  channel: Channel;
  percent: number;
  halt_above: number;
  sample: number;
  installed: number;
  failed: number;
  running: number;
  rollback: { to: string } | null;
}

export interface OfRelease extends OfService {
  release: Release;
}

/** By model, the newest first. */
export function useReleases(service: Service): UseQueryResult<Release[]> {
  return useMethod(service, "releases", {}, POLL_MS);
}

export function nameOf({ model, version }: Release): string {
  return `${model} ${version}`;
}

export function modelsOf(releases: Release[]): string[] {
  return [...new Set(releases.map(({ model }) => model))];
}

/** The versions that `release` can be rolled back to, the newest first. */
export function fallbacksOf(release: Release, releases: Release[]): string[] {
  return releases
    .slice(releases.indexOf(release) + 1)
    .filter(({ model, rollback }) => model === release.model && !rollback)
    .map(({ version }) => version);
}
