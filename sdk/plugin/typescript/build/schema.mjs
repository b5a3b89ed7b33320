// Turns the checker's types into JSON Schema 2020-12.

import ts from "typescript";
import { BuildError } from "./error.mjs";
import { annotated } from "./keywords.mjs";

/**
 * @typedef {{
 *   properties?: Record<string, Schema>, anyOf?: Schema[], [keyword: string]: unknown
 * }} Schema
 */

const { TypeFlags } = ts;

/** A generic type may grow at each level, and so never meet itself again. */
const DEEPEST = 64;

/** Writes one schema. Types are inlined, as models read that best, unless they are recursive. */
export class Schemas {
  #checker;
  #direction;
  /** @type {Set<ts.Type>} */
  #enclosing = new Set();
  /** @type {Map<ts.Type, { name: string, schema?: Schema }>} */
  #recursive = new Map();

  /**
   * @param {ts.TypeChecker} checker
   * @param {"input" | "output"} direction
   */
  constructor(checker, direction) {
    this.#checker = checker;
    this.#direction = direction;
  }

  /**
   * @param {readonly ts.Type[]} types The members of a union, or one type.
   * @param {ts.Node} node Where a fault is reported, unless a property is nearer.
   * @returns {Schema}
   */
  root(types, node) {
    const schema = this.#union(types, node);
    const defined = [...this.#recursive.values()];
    if (defined.length === 0) return schema;
    const $defs = Object.fromEntries(defined.map(({ name, schema }) => [name, schema]));
    // The root must state its type, which a `$ref` does not.
    const target = defined.find(({ name }) => schema.$ref === `#/$defs/${name}`);
    return { ...structuredClone(target?.schema ?? schema), $defs };
  }

  /** @type {(types: readonly ts.Type[], node: ts.Node) => Schema} */
  #union(types, node) {
    const values = new Set(types.map((type) => literal(this.#checker, type)));
    values.delete(undefined);
    const others = types.filter((type) => literal(this.#checker, type) === undefined);
    const choices = others.map((type) => this.#single(type, node));
    // The checker spells `boolean` as `true | false`.
    if (values.has(true) && values.has(false)) {
      values.delete(true);
      values.delete(false);
      choices.unshift({ type: "boolean" });
    }
    for (const type of ["boolean", "number", "string"]) {
      const alike = [...values].filter((value) => typeof value === type);
      if (alike.length > 0) choices.unshift({ type, enum: alike });
    }
    const [first, second] = choices;
    return first && !second ? first : { anyOf: choices };
  }

  /** @type {(type: ts.Type, node: ts.Node) => Schema} */
  #single(type, node) {
    if (type.flags & (TypeFlags.Any | TypeFlags.Unknown)) return {};
    if (type.flags & TypeFlags.StringLike) return { type: "string" };
    if (type.flags & TypeFlags.NumberLike) return { type: "number" };
    // JSON writes an `undefined` that is not a property's value as null.
    if (type.flags & (TypeFlags.Null | TypeFlags.VoidLike)) return { type: "null" };
    if (type.flags & TypeFlags.NonPrimitive) return { type: "object" };
    if (!isPlain(this.#checker, type)) throw this.#unsupported(type, node);

    if (this.#enclosing.has(type) && !this.#recursive.has(type)) {
      this.#recursive.set(type, { name: `type${this.#recursive.size + 1}` });
    }
    const known = this.#recursive.get(type);
    if (known) return { $ref: `#/$defs/${known.name}` };
    if (this.#enclosing.size === DEEPEST) throw BuildError.at(node, "this type nests without end");

    this.#enclosing.add(type);
    const schema = isList(this.#checker, type) ? this.#list(type, node) : this.#object(type, node);
    this.#enclosing.delete(type);
    const defined = this.#recursive.get(type);
    if (!defined) return schema;
    defined.schema = schema;
    return { $ref: `#/$defs/${defined.name}` };
  }

  /** @type {(type: ts.TypeReference, node: ts.Node) => Schema} */
  #list(type, node) {
    const elements = this.#checker.getTypeArguments(type);
    // The type of a bare `[]`.
    if (elements.every(({ flags }) => flags & TypeFlags.Never))
      return { type: "array", maxItems: 0 };
    const items = elements.map((element) => this.#union(members(element), node));
    if (this.#checker.isArrayType(type)) return { type: "array", items: items[0] };
    const { minLength, fixedLength } = /** @type {ts.TupleType} */ (type.target);
    if (items.length > fixedLength + 1) throw this.#unsupported(type, node);
    return {
      type: "array",
      prefixItems: items.slice(0, fixedLength),
      minItems: minLength,
      ...(items[fixedLength] ? { items: items[fixedLength] } : { maxItems: fixedLength }),
    };
  }

  /** @type {(type: ts.Type, node: ts.Node) => Schema} */
  #object(type, node) {
    /** @type {Record<string, Schema>} */
    const properties = {};
    const required = [];
    for (const property of this.#checker.getPropertiesOfType(type)) {
      const at = ownDeclaration(property) ?? node;
      const all = members(this.#checker.getTypeOfSymbol(property));
      const present = all.filter(({ flags }) => !(flags & TypeFlags.VoidLike));
      if (present.length === 0) continue;
      properties[property.name] = annotated(this.#checker, property, this.#union(present, at), at);
      const optional = property.flags & ts.SymbolFlags.Optional || present.length < all.length;
      if (!optional) required.push(property.name);
    }
    /** @type {Schema} */
    const schema = { type: "object", properties, ...(required.length > 0 && { required }) };
    const rest = type.getStringIndexType() ?? type.getNumberIndexType();
    if (rest) schema.additionalProperties = this.#union(members(rest), node);
    // A result stays open, because TypeScript lets a value have more than its type says.
    else if (this.#direction === "input") schema.additionalProperties = false;
    return schema;
  }

  /** @type {(type: ts.Type, node: ts.Node) => BuildError} */
  #unsupported(type, node) {
    const complaint = `a tool's ${this.#direction} cannot hold \`${this.#checker.typeToString(type)}\``;
    const hint = "use strings, numbers, booleans, null, arrays and plain objects, as JSON does";
    return BuildError.at(node, `${complaint}\nhint: ${hint}`);
  }
}

/** @type {(type: ts.Type) => readonly ts.Type[]} */
export function members(type) {
  return type.isUnion() ? type.types : [type];
}

/**
 * The one value of a literal type.
 * @type {(checker: ts.TypeChecker, type: ts.Type) => string | number | boolean | undefined}
 */
export function literal(checker, type) {
  if (type.isStringLiteral() || type.isNumberLiteral()) return type.value;
  return type.flags & TypeFlags.BooleanLiteral ? checker.typeToString(type) === "true" : undefined;
}

/** @type {(checker: ts.TypeChecker, type: ts.Type) => type is ts.TypeReference} */
function isList(checker, type) {
  return checker.isArrayType(type) || checker.isTupleType(type);
}

/**
 * Whether JSON can carry an object. What has methods, as a Date or a Map, would arrive without.
 * @type {(checker: ts.TypeChecker, type: ts.Type) => boolean}
 */
function isPlain(checker, type) {
  if (type.isIntersection()) return type.types.every((part) => isPlain(checker, part));
  if (!(type.flags & TypeFlags.Object) || type.getCallSignatures().length > 0) return false;
  const behaviour = ts.SymbolFlags.Method | ts.SymbolFlags.Accessor;
  const properties = checker.getPropertiesOfType(type);
  return isList(checker, type) || !properties.some(({ flags }) => flags & behaviour);
}

/**
 * Where the author declared a property. A fault in a library's type is shown where it is used.
 * @param {ts.Symbol} property
 */
function ownDeclaration(property) {
  return property.declarations?.find((node) => !node.getSourceFile().isDeclarationFile);
}
