// What a plugin imports as `tenon-plugin`.

/// <reference path="./host.d.ts" />

export * as config from "./config.ts";
export { InvalidArguments } from "./failure.ts";
export { Bucket } from "./kv.ts";
export * as log from "./log.ts";
export * as progress from "./progress.ts";
export { Reply } from "./reply.ts";
export * as tools from "./tools.ts";
