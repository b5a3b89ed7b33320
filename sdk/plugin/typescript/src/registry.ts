// Serves `tenon:tool` from the functions of plugin.ts and the definitions that the build derived.

/// <reference path="./host.d.ts" />

import "./fetch.ts";
import { enterCall } from "./boundary.ts";
import { failure, InvalidArguments } from "./failure.ts";
import { type Part, Reply } from "./reply.ts";
import { type Origins, trace } from "./stack.ts";

/** `definition` of `tenon:tool`. */
export interface Definition {
  name: string;
  description: string;
  inputSchema: string;
  outputSchema: string | undefined;
  readOnly: boolean;
  idempotent: boolean;
}

interface Request {
  name: string;
  arguments: string;
}

interface Output {
  value: string | undefined;
  parts: Part[];
}

export function serve(
  functions: Record<string, (args: unknown) => unknown>,
  definitions: Definition[],
  origins: Origins,
): { list(): Definition[]; call(request: Request): Promise<Output> } {
  async function run({ name, arguments: json }: Request): Promise<Output> {
    enterCall();
    const definition = definitions.find((tool) => tool.name === name);
    const tool = definition && functions[name];
    if (!tool) throw new InvalidArguments(`this plugin has no tool \`${name}\``);
    const result = await tool(JSON.parse(json));
    const { value, parts } = result instanceof Reply ? result : new Reply(result);
    return { value: definition.outputSchema && JSON.stringify(value ?? null), parts };
  }

  return {
    list: () => definitions,
    call: (request) =>
      run(request).catch((thrown: unknown) => {
        const failed = failure(thrown);
        if (!failed.invalidArguments) console.error(trace(thrown, origins) || failed.message);
        // The bindings turn a thrown plain object into `err`, and a thrown Error into a trap.
        throw failed;
      }),
  };
}
