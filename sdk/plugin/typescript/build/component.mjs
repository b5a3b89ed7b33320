// Puts a bundle and a JavaScript engine in one component.

import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { componentize } from "@bytecodealliance/componentize-js";
import { BuildError } from "./error.mjs";
import { CONTRACTS, SDK } from "./paths.mjs";

/** @import { Bundle } from "./bundle.mjs" */

const PACKAGES = ["host", "tool", "wasi-config", "wasi-keyvalue", "wasi-logging"];

/**
 * @param {Bundle} bundle
 * @returns {Promise<Uint8Array>}
 */
export async function component(bundle) {
  // Not in the project, whose path may have a space: componentize-js splits its arguments there.
  const stage = await mkdtemp(join(tmpdir(), "tenon-"));
  const project = process.cwd();
  try {
    process.chdir(stage);
    await layOut(bundle);
    const built = await componentize({
      sourcePath: resolve("bundle.js"),
      witPath: resolve("wit"),
      // It would export an HTTP handler that nothing serves.
      disableFeatures: ["fetch-event"],
    }).catch((error) => refuse(error, bundle));
    return built.component;
  } finally {
    process.chdir(project);
    await rm(stage, { recursive: true });
  }
}

/** @param {Bundle} bundle */
async function layOut({ code, origins, imports }) {
  for (const name of PACKAGES) {
    await cp(join(CONTRACTS, name), join("wit/deps", name), { recursive: true });
  }
  const whole = await readFile(join(SDK, "world.wit"), "utf8");
  const world = whole.replace(/import (\S+);/g, (line, name) =>
    imports.includes(name) ? line : "",
  );
  await writeFile("wit/world.wit", world);
  await writeFile("bundle.js", code);
  await writeFile("origins.js", `export default ${JSON.stringify(origins)};`);
}

/**
 * Shortens the engine's report to what was thrown, and the nearest line of the author's.
 * @param {Error} error
 * @param {Bundle} bundle
 * @returns {never}
 */
function refuse({ message }, { origins }) {
  const thrown = message.match(/^bundle\.js:\d+:\d+ (.*?):?$/m)?.[1];
  if (!thrown) throw new BuildError(message);
  const frames = [...message.matchAll(/bundle\.js:(\d+)/g)];
  const origin = frames.map(([, line]) => origins[Number(line) - 1]).find(Boolean);
  throw new BuildError(
    `${origin ?? "plugin.ts"}: ${thrown}\nhint: the engine loads each file and runs its top level at build time`,
  );
}
