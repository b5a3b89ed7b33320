// Joins the plugin, its npm packages and the SDK in one module.

import { SourceMap } from "node:module";
import { resolve } from "node:path";
import * as esbuild from "esbuild";
import { BuildError } from "./error.mjs";
import { PLUGIN, REGISTRY, SDK } from "./paths.mjs";

/**
 * @typedef {object} Bundle
 * @property {string} code Imports `origins` from origins.js, as they are known only afterwards.
 * @property {import("../src/stack.ts").Origins} origins
 * @property {string[]} imports The host's interfaces that the code uses.
 */

/** @type {esbuild.Plugin} */
const hostImports = {
  name: "host",
  setup(build) {
    // With no side effects, an interface that nothing calls drops out.
    build.onResolve({ filter: /^(wasi|tenon):|^\.\/origins\.js$/ }, ({ path, importer }) => {
      const ours = !path.startsWith(".") || importer === "<stdin>";
      return ours ? { path, external: true, sideEffects: false } : undefined;
    });
  },
};

/**
 * @param {import("../src/registry.ts").Definition[]} definitions
 * @returns {Promise<Bundle>}
 */
export async function bundle(definitions) {
  const contents = `
    import { serve } from ${JSON.stringify(REGISTRY)};
    import * as plugin from ${JSON.stringify(PLUGIN)};
    import origins from "./origins.js";
    export const tools = serve(plugin, ${JSON.stringify(definitions)}, origins);`;
  const { outputFiles, metafile } = await esbuild
    .build({
      stdin: { contents, resolveDir: resolve(".") },
      bundle: true,
      format: "esm",
      // The engine has the web's APIs, but neither Node's nor a document.
      platform: "browser",
      conditions: ["worker", "module"],
      target: "es2024",
      plugins: [hostImports],
      outfile: "bundle.js",
      write: false,
      metafile: true,
      sourcemap: "external",
      sourcesContent: false,
      logLevel: "silent",
    })
    .catch(refuse);
  /** @param {string} name */
  const text = (name) => outputFiles.find(({ path }) => path.endsWith(name))?.text ?? "";
  const code = text("bundle.js");
  const imports = metafile.outputs["bundle.js"]?.imports.map(({ path }) => path) ?? [];
  return { code, origins: origins(code, text("bundle.js.map")), imports };
}

/**
 * By line alone, which is enough as nothing is minified, and spares the plugin a source map reader.
 * @param {string} code
 * @param {string} sourceMap
 */
function origins(code, sourceMap) {
  const map = new SourceMap(JSON.parse(sourceMap));
  return code.split("\n").map((text, line) => {
    const entry = map.findEntry(line, text.length - text.trimStart().length);
    if (!("originalSource" in entry) || entry.originalSource === "<stdin>") return null;
    const { originalSource: file, originalLine } = entry;
    return resolve(file).startsWith(SDK) ? null : `${file}:${originalLine + 1}`;
  });
}

/**
 * @param {esbuild.BuildFailure} failure
 * @returns {never}
 */
function refuse(failure) {
  const [first] = failure.errors ?? [];
  if (!first) throw failure;
  const { text, location: at, notes } = first;
  const builtIn = notes.some((note) => note.text.includes("built into node"));
  const hint = builtIn ? "\nhint: a plugin has the web's APIs, and none of Node's modules" : "";
  throw new BuildError(`${at ? `${at.file}:${at.line}:${at.column + 1}: ` : ""}${text}${hint}`);
}
