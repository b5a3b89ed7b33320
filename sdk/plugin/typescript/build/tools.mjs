// Describes each function that plugin.ts exports as a tool.

import { join, resolve } from "node:path";
import ts from "typescript";
import { BuildError } from "./error.mjs";
import { PLUGIN, SDK } from "./paths.mjs";
import { literal, members, Schemas } from "./schema.mjs";

/** @import { Definition } from "../src/registry.ts" */

/**
 * @param {ts.Program} program
 * @returns {Definition[]}
 */
export function definitions(program) {
  const checker = program.getTypeChecker();
  const file = program.getSourceFile(PLUGIN);
  const module = file && checker.getSymbolAtLocation(file);
  const exported = module ? checker.getExportsOfModule(module) : [];
  const tools = exported.flatMap((symbol) => definition(checker, symbol) ?? []);
  if (tools.length === 0) throw new BuildError("plugin.ts exports no function, so it has no tool");
  return tools;
}

/**
 * @param {ts.TypeChecker} checker
 * @param {ts.Symbol} exported
 * @returns {Definition | undefined} Nothing for a type or a constant.
 */
function definition(checker, exported) {
  const { name, flags } = exported;
  const symbol = flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
  const node = symbol.valueDeclaration;
  const [signature, overload] = checker.getTypeOfSymbol(symbol).getCallSignatures();
  if (!node || !signature) return undefined;

  /** @param {string} complaint */
  const fault = (complaint) => BuildError.at(node, `the tool \`${name}\` ${complaint}`);
  if (name === "default") throw fault("needs a name: export it without `default`");
  if (!/^[\w-]+$/.test(name)) throw fault("may have only A-Z, a-z, 0-9, _ and - in its name");
  if (overload || signature.typeParameters) throw fault("cannot be overloaded or generic");
  const description = ts.displayPartsToString(symbol.getDocumentationComment(checker)).trim();
  if (!description) throw fault("needs a /** comment */ that tells a model what it does");

  const input = inputSchema(checker, signature, node);
  if (input.type !== "object" || signature.parameters.length > 1) {
    throw fault("must take one object, as in `({ text }: { text: string })`, or nothing");
  }
  const output = outputSchema(checker, signature, node);
  // Editors complete the tag as JSDoc's own `@readonly`.
  const tags = symbol.getJsDocTags(checker).map((tag) => tag.name.toLowerCase());
  return {
    name,
    description,
    inputSchema: JSON.stringify(input),
    outputSchema: output && JSON.stringify(output),
    readOnly: tags.includes("readonly"),
    idempotent: tags.includes("readonly") || tags.includes("idempotent"),
  };
}

/**
 * @param {ts.TypeChecker} checker
 * @param {ts.Signature} signature
 * @param {ts.Node} tool
 */
function inputSchema(checker, { parameters: [parameter] }, tool) {
  if (!parameter) return { type: "object", properties: {}, additionalProperties: false };
  const node = parameter.valueDeclaration ?? tool;
  const type = checker.getNonNullableType(checker.getTypeOfSymbol(parameter));
  const schema = new Schemas(checker, "input").root(members(type), node);
  if (ts.isParameter(node) && ts.isObjectBindingPattern(node.name)) {
    for (const { name, propertyName = name, initializer } of node.name.elements) {
      const property = schema.properties?.[propertyName.getText()];
      const value = initializer && literal(checker, checker.getTypeAtLocation(initializer));
      if (property && value !== undefined) property.default = value;
    }
  }
  return schema;
}

/**
 * @param {ts.TypeChecker} checker
 * @param {ts.Signature} signature
 * @param {ts.Node} tool
 */
function outputSchema(checker, signature, tool) {
  const returned = signature.getReturnType();
  const values = members(checker.getAwaitedType(returned) ?? returned).flatMap((type) => {
    const value = isReply(type) && type.getProperty("value");
    return value ? members(checker.getTypeOfSymbol(value)) : [type];
  });
  const nothing = ts.TypeFlags.VoidLike | ts.TypeFlags.Never;
  if (values.every((type) => type.flags & nothing)) return undefined;
  return new Schemas(checker, "output").root(values, tool);
}

/** @param {ts.Type} type */
function isReply(type) {
  const file = type.getSymbol()?.valueDeclaration?.getSourceFile();
  return file !== undefined && resolve(file.fileName) === join(SDK, "src/reply.ts");
}
