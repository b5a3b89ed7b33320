import { isObject, type JsonObject, own, type Shape, shapeOf } from "./shape.ts";

/** Past these, a required object is left for the person to open. It may contain itself. */
const DEEPEST_BLANK = 4;
const MOST_BLANKS = 100;

/** What a required field holds before anything is typed. */
export function blank(schema: unknown, root: unknown, depth = 0, made = { count: 0 }): unknown {
  if (depth > DEEPEST_BLANK || ++made.count > MOST_BLANKS) return undefined;
  const shape = shapeOf(schema, root);
  if (shape.fallback !== undefined) return shape.fallback;
  if (shape.nullable && depth > 0) return null;
  const inner = (child: unknown): unknown => blank(child, root, depth + 1, made);
  switch (shape.kind) {
    case "text":
      return "";
    case "options":
      return shape.values.length === 1 ? shape.values[0] : undefined;
    case "list":
      return [];
    case "tuple":
      return shape.items.map(inner);
    case "union":
      return inner(shape.variants[0]);
    case "object":
      return Object.fromEntries(
        shape.properties.filter((it) => it.required).map((it) => [it.name, inner(it.schema)]),
      );
    default:
      return undefined;
  }
}

/** Whether the control for this shape can show the value. */
export function holds(shape: Shape, value: unknown): boolean {
  if (value === undefined || (value === null && shape.nullable)) return true;
  switch (shape.kind) {
    case "text":
      return typeof value === "string";
    case "number":
      return typeof value === "number";
    case "options":
      return shape.values.some((it) => JSON.stringify(it) === JSON.stringify(value));
    case "list":
    case "tuple":
      return Array.isArray(value);
    case "object":
      return isObject(value);
    default:
      return true;
  }
}

/** The property whose one value tells this variant of a union from the others. */
export function tagOf(shape: Shape, root: unknown): { name: string; value: unknown } | undefined {
  for (const { name, schema } of shape.kind === "object" ? shape.properties : []) {
    const child = shapeOf(schema, root);
    if (child.kind === "options" && child.values.length === 1)
      return { name, value: child.values[0] };
  }
}

export function isVariant(shape: Shape, root: unknown, value: unknown): boolean {
  if (!holds(shape, value)) return false;
  if (shape.kind !== "object" || !isObject(value)) return true;
  const tag = tagOf(shape, root);
  return tag
    ? own(value, tag.name) === tag.value
    : Object.keys(value).every((key) => shape.properties.some((it) => it.name === key));
}

/** As `JSON.parse`, but it refuses an integer that it would round. */
export function parseExactly(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown) => {
    if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      throw new Error("Write a number beyond ±2^53 as a string, or it would be rounded.");
    }
    return value;
  });
}

export function parseArguments(text: string): JsonObject {
  const value = parseExactly(text.trim() || "{}");
  if (!isObject(value)) throw new Error("The arguments have to be a JSON object.");
  return value;
}
