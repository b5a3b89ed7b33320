// The imports of world.wit, as componentize-js binds them. The `err` of a WIT `result` is thrown,
// as the `payload` of an error.

declare module "tenon:host/progress@0.1.0" {
  export function report(done: number, total?: number, message?: string): void;
}

declare module "tenon:host/tools@0.1.0" {
  export function call(tool: string, json: string): string;
}

declare module "wasi:config/store@0.2.0-rc.1" {
  export function get(key: string): string | undefined;
  export function getAll(): [string, string][];
}

declare module "wasi:keyvalue/store@0.2.0-draft" {
  export interface Bucket {
    get(key: string): Uint8Array<ArrayBuffer> | undefined;
    set(key: string, value: Uint8Array): void;
    delete(key: string): void;
    exists(key: string): boolean;
    listKeys(cursor: bigint | undefined): { keys: string[]; cursor?: bigint };
  }
  export function open(name: string): Bucket;
}

declare module "wasi:keyvalue/atomics@0.2.0-draft" {
  import type { Bucket } from "wasi:keyvalue/store@0.2.0-draft";
  export function increment(bucket: Bucket, key: string, delta: bigint): bigint;
}

declare module "wasi:keyvalue/batch@0.2.0-draft" {
  import type { Bucket } from "wasi:keyvalue/store@0.2.0-draft";

  type Entry = [string, Uint8Array<ArrayBuffer>];
  export function getMany(bucket: Bucket, keys: readonly string[]): (Entry | undefined)[];
  export function setMany(bucket: Bucket, entries: [string, Uint8Array][]): void;
  export function deleteMany(bucket: Bucket, keys: readonly string[]): void;
}

declare module "wasi:logging/logging@0.1.0-draft" {
  export function log(level: string, context: string, message: string): void;
}
