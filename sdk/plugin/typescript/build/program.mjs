// Type-checks the plugin and the SDK under the project's tsconfig.json.

import ts from "typescript";
import { BuildError, place } from "./error.mjs";
import { PLUGIN, REGISTRY } from "./paths.mjs";

/** Later errors mostly follow from the first. */
const ERRORS_SHOWN = 10;

/** @returns {ts.Program} */
export function check() {
  if (!ts.sys.fileExists(PLUGIN)) throw new BuildError("this folder has no plugin.ts");
  // Without strict null checks, the types would not say what may be absent.
  const forced = { strictNullChecks: true, noEmit: true };
  const config = ts.getParsedCommandLineOfConfigFile("tsconfig.json", forced, {
    ...ts.sys,
    onUnRecoverableConfigFileDiagnostic: (error) => refuse([error]),
  });
  if (!config) throw new BuildError("cannot read tsconfig.json");
  refuse(ts.getConfigFileParsingDiagnostics(config));
  const program = ts.createProgram([PLUGIN, REGISTRY, ...config.fileNames], config.options);
  refuse(program.getSyntacticDiagnostics());
  refuse(ts.getPreEmitDiagnostics(program));
  return program;
}

/** @param {readonly ts.Diagnostic[]} errors */
function refuse(errors) {
  if (errors.length === 0) return;
  const lines = errors.slice(0, ERRORS_SHOWN).map(({ file, start, messageText }) => {
    const message = ts.flattenDiagnosticMessageText(messageText, "\n");
    return file ? `${place(file, start ?? 0)}: ${message}` : message;
  });
  if (errors.length > ERRORS_SHOWN) lines.push(`and ${errors.length - ERRORS_SHOWN} more`);
  throw new BuildError(lines.join("\n"));
}
