// Builds plugin.ts of the current folder into a component: `node build.mjs OUTPUT.wasm`.

import { writeFile } from "node:fs/promises";
import { BuildError } from "./build/error.mjs";

const OLDEST_NODE = 20;

/** @param {string | undefined} output */
async function build(output) {
  if (!output) throw new BuildError("usage: node build.mjs OUTPUT.wasm");
  if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
    throw new BuildError(
      `Node ${process.versions.node} is too old\nhint: install ${OLDEST_NODE} or later from https://nodejs.org`,
    );
  }
  const [{ check }, { definitions }, { bundle }, { component }] = await loadSteps();
  const tools = definitions(check());
  await writeFile(output, await component(await bundle(tools)));
}

/** Late, so that an old Node or a missing package gets an error of ours. */
async function loadSteps() {
  try {
    return await Promise.all([
      import("./build/program.mjs"),
      import("./build/tools.mjs"),
      import("./build/bundle.mjs"),
      import("./build/component.mjs"),
    ]);
  } catch (error) {
    throw new BuildError(
      `cannot load the toolchain: ${error}\nhint: keep the pins of package.json, and run \`npm install\``,
    );
  }
}

build(process.argv[2]).catch((error) => {
  // An error of the system, such as a full disk, says enough without its stack.
  console.error(error instanceof BuildError || error.syscall ? error.message : error);
  process.exitCode = 1;
});
