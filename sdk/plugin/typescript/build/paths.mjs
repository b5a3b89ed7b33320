import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const SDK = fileURLToPath(new URL("..", import.meta.url));
export const CONTRACTS = join(SDK, "../../../wit");
export const REGISTRY = join(SDK, "src/registry.ts");
export const PLUGIN = resolve("plugin.ts");
