// The `--config` values of the grant, over the defaults of the manifest.

import * as store from "wasi:config/store@0.2.0-rc.1";
import { askHost, type Variant } from "./boundary.ts";

/** The setting `key`, or the placeholder of the secret `key`, if it has a value. */
export function get(key: string): string | undefined {
  return askHost(() => store.get(key), unreadable);
}

/** Like `get`, and fails with the flag that sets it. */
function required(key: string): string {
  const value = get(key);
  if (value !== undefined) return value;
  const flags = `\`--config ${key}=VALUE\`, or \`--secret ${key}\` if it is a key`;
  throw new Error(`the setting \`${key}\` has no value; enable the plugin with ${flags}`);
}

// Bundlers give a function named `require` a meaning of their own.
export { required as require };

export function all(): Record<string, string> {
  return Object.fromEntries(askHost(store.getAll, unreadable));
}

function unreadable({ val }: Variant): Error {
  return new Error(`cannot read the settings: ${val}`);
}
