import type { Schemas } from "@tenon/client";

/** A grant with every field present. */
export type Grant = Required<Schemas["Grant"]>;

const LISTS = ["hosts", "tools", "models", "sandboxes", "events", "only"] as const;
const MAPS = ["config", "secrets", "commands"] as const;
const SINGLES = [
  "files",
  "folder",
  "dotenv",
  "git_write",
  "timeout_ms",
  "memory_bytes",
  "write_bytes",
] as const;

export function whole(grant: Schemas["Grant"] = {}): Grant {
  return {
    hosts: [],
    tools: [],
    models: [],
    sandboxes: [],
    events: [],
    only: [],
    config: {},
    secrets: {},
    commands: {},
    files: null,
    folder: null,
    dotenv: false,
    git_write: false,
    timeout_ms: null,
    memory_bytes: null,
    write_bytes: null,
    ...grant,
  };
}

const same = (one: unknown, other: unknown): boolean =>
  JSON.stringify(one) === JSON.stringify(other);

/** What `after` has that `before` lacks, or has another value for. */
function additions(before: Grant, after: Grant): Schemas["Grant"] {
  const changed = (key: (typeof MAPS)[number]): [string, string][] =>
    Object.entries(after[key]).filter(([name, value]) => before[key][name] !== value);
  return Object.fromEntries([
    ...LISTS.map((key) => [key, after[key].filter((item) => !before[key].includes(item))]),
    ...MAPS.map((key) => [key, Object.fromEntries(changed(key))]),
    ...SINGLES.filter((key) => !same(before[key], after[key])).map((key) => [key, after[key]]),
  ]) as Schemas["Grant"];
}

function losesAnything(before: Grant, after: Grant): boolean {
  return (
    LISTS.some((key) => before[key].some((item) => !after[key].includes(item))) ||
    MAPS.some((key) => Object.keys(before[key]).some((name) => !Object.hasOwn(after[key], name))) ||
    SINGLES.some(
      (key) => before[key] !== null && before[key] !== false && (after[key] ?? false) === false,
    ) ||
    !same(before.folder, after.folder) ||
    // They are tried in order, and an addition goes to the end.
    before.sandboxes.some((name, at) => after.sandboxes[at] !== name)
  );
}

/**
 * The request that turns an enabled plugin's grant into `after`. The host can only add to a grant
 * or start it anew. Adding is preferred, since it leaves alone the privileged parts that a
 * workspace's admin could not grant again.
 */
export function changeTo(
  enabled: Pick<Schemas["Enabled"], "grant" | "pinned" | "digest">,
  after: Grant,
): Schemas["Enable"] {
  const before = whole(enabled.grant);
  if (!losesAnything(before, after)) return { grant: additions(before, after) };
  return { grant: after, reset: true, pin: enabled.pinned ? enabled.digest : null };
}

/** Whether a grant has all that a denial's remedy would add to it. */
export function covers(granted: Schemas["Grant"], remedy: Schemas["Grant"]): boolean {
  const [has, wants] = [whole(granted), whole(remedy)];
  return (
    LISTS.every((key) => wants[key].every((item) => has[key].includes(item))) &&
    MAPS.every((key) => Object.keys(wants[key]).every((name) => Object.hasOwn(has[key], name))) &&
    SINGLES.every(
      (key) =>
        !wants[key] || same(has[key], wants[key]) || (key === "files" && has.files === "write"),
    )
  );
}
