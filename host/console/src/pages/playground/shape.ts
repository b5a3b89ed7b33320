/** Reads a JSON Schema as the controls of a form. The host checks the arguments, so this need not. */

export type JsonObject = Record<string, unknown>;

export interface Property {
  name: string;
  schema: unknown;
  required: boolean;
}

/** One level of a schema. Its children stay unread, so that a schema may refer to itself. */
export type Shape = {
  title?: string;
  description?: string;
  fallback?: unknown;
  nullable?: boolean;
} & (
  | { kind: "text" }
  | { kind: "number"; integer: boolean }
  | { kind: "options"; values: unknown[] }
  | { kind: "object"; properties: Property[] }
  | { kind: "list"; item: unknown }
  | { kind: "tuple"; items: unknown[] }
  | { kind: "union"; variants: unknown[] }
  /** All that no other control can hold. */
  | { kind: "json" }
);

/** References and wrappers that are followed for one field. It ends those that go in a circle. */
const MOST_STEPS = 32;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const object = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const text = (value: unknown): string | undefined =>
  typeof value === "string" ? value : undefined;

/** A key such as `constructor` is an argument like any other. */
export function own(value: unknown, key: string): unknown {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

function referent(reference: string, root: unknown): unknown {
  const [start, ...keys] = reference.split("/");
  if (start !== "#") return undefined;
  const step = (at: unknown, key: string): unknown =>
    Array.isArray(at) ? at[Number(key)] : own(at, key.replaceAll("~1", "/").replaceAll("~0", "~"));
  return keys.reduce(step, root);
}

function merged(outer: JsonObject, inner: JsonObject): JsonObject {
  return {
    ...inner,
    ...outer,
    properties: { ...object(outer.properties), ...object(inner.properties) },
    required: [...new Set([...list(outer.required), ...list(inner.required)])],
  };
}

/** With `$ref`, `allOf` and "this or null" folded in. */
function flattened(schema: unknown, root: unknown): JsonObject {
  let flat: JsonObject = {};
  const pending = [schema];
  for (let step = 0; step < MOST_STEPS && pending.length > 0; step++) {
    const { $ref, allOf, anyOf, oneOf, ...rest } = object(pending.shift());
    const given = list(oneOf ?? anyOf);
    const variants = given.filter((variant) => object(variant).type !== "null");
    if (variants.length < given.length) rest.nullable = true;
    if (variants.length > 1) rest.anyOf = variants;
    else pending.push(...variants);
    if (typeof $ref === "string") pending.push(referent($ref, root));
    pending.push(...list(allOf));
    flat = merged(flat, rest);
  }
  return flat;
}

function constants(schema: JsonObject): unknown[] {
  return "const" in schema ? [schema.const] : list(schema.enum);
}

export function shapeOf(given: unknown, root: unknown): Shape {
  const schema = flattened(given, root);
  const { anyOf, title, description, ...shared } = schema;
  const allTypes = [schema.type ?? []].flat();
  const types = allTypes.filter((type) => type !== "null");
  const about = {
    title: text(title),
    description: text(description),
    fallback: schema.default,
    nullable: schema.nullable === true || types.length < allTypes.length,
  };
  // A variant that only says which keys are required adds nothing to a form.
  const variants = list(anyOf)
    .filter((variant) => Object.keys(object(variant)).some((key) => key !== "required"))
    .map((variant) => merged(flattened(variant, root), shared));
  const values =
    variants.length > 0 && variants.every((it) => constants(it).length > 0)
      ? variants.flatMap(constants)
      : constants(schema);
  if (values.length > 0) return { ...about, kind: "options", values };
  if (variants.length > 0) return { ...about, kind: "union", variants };
  if (types.length > 1) {
    return {
      ...about,
      kind: "union",
      variants: types.map((type) => ({ ...shared, type: text(type) })),
    };
  }

  const properties = Object.entries(object(schema.properties)).map(([name, child]) => ({
    name,
    schema: child,
    required: list(schema.required).includes(name),
  }));
  switch (types[0] ?? (properties.length > 0 && "object")) {
    case "string":
      return { ...about, kind: "text" };
    case "integer":
    case "number":
      return { ...about, kind: "number", integer: types[0] === "integer" };
    case "boolean":
      return { ...about, kind: "options", values: [true, false] };
    case "array":
      return list(schema.prefixItems).length > 0
        ? { ...about, kind: "tuple", items: list(schema.prefixItems) }
        : { ...about, kind: "list", item: schema.items };
    case "object":
      // With no keys named, it is a map, unless it may have no keys at all.
      return properties.length > 0 || schema.additionalProperties === false
        ? {
            ...about,
            kind: "object",
            properties: properties.toSorted((a, b) => Number(b.required) - Number(a.required)),
          }
        : { ...about, kind: "json" };
    default:
      return { ...about, kind: "json" };
  }
}
