import * as atomics from "wasi:keyvalue/atomics@0.2.0-draft";
import * as batch from "wasi:keyvalue/batch@0.2.0-draft";
import * as store from "wasi:keyvalue/store@0.2.0-draft";
import { askHost, type Variant } from "./boundary.ts";

/**
 * A named set of keys, private to this plugin in this workspace. A change is durable when its
 * method returns.
 */
export class Bucket {
  private readonly name: string;
  private opened: store.Bucket | undefined;

  /** Any name opens a bucket, which is empty at first. */
  constructor(name: string) {
    this.name = name;
  }

  /** Opened at first use, so that a bucket can be a constant at the top of a file. */
  private get handle(): store.Bucket {
    this.opened ??= store.open(this.name);
    return this.opened;
  }

  get(key: string): Uint8Array<ArrayBuffer> | undefined {
    const value = stored(() => this.handle.get(key));
    return value && adopted(value);
  }

  getText(key: string): string | undefined {
    const value = this.get(key);
    return value && new TextDecoder().decode(value);
  }

  /** Nothing checks that the value is a `T`. */
  getJson<T = unknown>(key: string): T | undefined {
    const text = this.getText(key);
    try {
      return text === undefined ? undefined : JSON.parse(text);
    } catch (cause) {
      throw new Error(`the value stored at \`${key}\` is not JSON`, { cause });
    }
  }

  /** A string is stored as UTF-8. */
  set(key: string, value: string | Uint8Array): void {
    stored(() => this.handle.set(key, bytes(value)));
  }

  setJson(key: string, value: unknown): void {
    this.set(key, JSON.stringify(value ?? null));
  }

  /** Succeeds also when the key is absent. */
  delete(key: string): void {
    stored(() => this.handle.delete(key));
  }

  has(key: string): boolean {
    return stored(() => this.handle.exists(key));
  }

  /** Every key, in ascending order. */
  keys(): string[] {
    const keys: string[] = [];
    let cursor: bigint | undefined;
    do {
      const page = stored(() => this.handle.listKeys(cursor));
      keys.push(...page.keys);
      cursor = page.cursor;
    } while (cursor !== undefined);
    return keys;
  }

  /** Adds to a counter atomically and returns its new value. A missing key counts as zero. */
  increment(key: string, delta = 1): number {
    // The bindings would wrap a negative number around.
    if (!Number.isSafeInteger(delta) || delta < 0) {
      throw new RangeError(`a counter grows by a whole number from 0 up, not by ${delta}`);
    }
    return Number(stored(() => atomics.increment(this.handle, key, BigInt(delta))));
  }

  /** The entries of those `keys` that exist. */
  getMany(keys: readonly string[]): Map<string, Uint8Array<ArrayBuffer>> {
    const entries = stored(() => batch.getMany(this.handle, keys));
    const found = entries.filter((entry) => entry !== undefined);
    return new Map(found.map(([key, value]) => [key, adopted(value)]));
  }

  /** One transaction: all or nothing. */
  setMany(entries: Iterable<readonly [string, string | Uint8Array]>): void {
    const encoded = Array.from(entries, ([key, value]): [string, Uint8Array] => [
      key,
      bytes(value),
    ]);
    stored(() => batch.setMany(this.handle, encoded));
  }

  deleteMany(keys: readonly string[]): void {
    stored(() => batch.deleteMany(this.handle, keys));
  }
}

function bytes(value: string | Uint8Array): Uint8Array {
  return typeof value === "string" ? new TextEncoder().encode(value) : value;
}

/** The bindings have globals of their own, so their bytes are no `instanceof Uint8Array` here. */
function adopted(value: Uint8Array): Uint8Array<ArrayBuffer> {
  return new Uint8Array(value);
}

function stored<T>(run: () => T): T {
  return askHost(run, ({ tag, val }: Variant) => {
    return new Error(`key-value storage failed: ${val ?? tag.replaceAll("-", " ")}`);
  });
}
