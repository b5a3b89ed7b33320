import fc from "fast-check";
import { expect, test } from "vitest";
import { shapeOf } from "./shape.ts";
import { blank, isVariant, parseArguments } from "./values.ts";

const read = (schema: unknown): unknown => shapeOf(schema, schema);
const tagged = (tag: string): unknown => ({
  type: "object",
  properties: { tag: { const: tag } },
  required: ["tag"],
});

test.each([
  [{ type: ["string", "null"] }, { kind: "text", nullable: true }],
  [
    { anyOf: [{ $ref: "#/$defs/n" }, { type: "null" }], $defs: { n: { type: "integer" } } },
    { kind: "number", integer: true, nullable: true },
  ],
  [{ oneOf: [{ const: "a" }, { enum: ["b", "c"] }] }, { kind: "options", values: ["a", "b", "c"] }],
  [{ type: ["string", "number"] }, { kind: "union" }],
  [{ type: "array", prefixItems: [{}, {}] }, { kind: "tuple" }],
  [{ type: "object", additionalProperties: { type: "string" } }, { kind: "json" }],
  [
    { allOf: [{ properties: { a: {} } }, { properties: { b: {} }, required: ["b"] }] },
    { properties: [{ name: "b", required: true }, { name: "a" }] },
  ],
  [{ $ref: "#" }, { kind: "json" }],
])("reads %j", (schema, shape) => {
  expect(read(schema)).toMatchObject(shape);
});

test("a union begins as its first variant, and a value picks its own", () => {
  const root = { oneOf: [tagged("circle"), tagged("square")] };
  expect(blank(root, root)).toEqual({ tag: "circle" });
  expect(root.oneOf.map((it) => isVariant(shapeOf(it, root), root, { tag: "square" }))).toEqual([
    false,
    true,
  ]);
});

test("arguments are an object, and are never rounded", () => {
  expect(parseArguments(" ")).toEqual({});
  expect(() => parseArguments("[]")).toThrow("JSON object");
  expect(() => parseArguments('{"id": 9007199254740993}')).toThrow("as a string");
});

test("any schema, however it refers to itself, gives a form and a first value", () => {
  const { schema } = fc.letrec((tie) => {
    const child = fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(true, null, 1, "", [], { $ref: "#" }),
      tie("schema"),
    );
    const children = fc.array(child, { maxLength: 3 });
    const type = fc.constantFrom("object", "array", "string", "integer", "null");
    const keywords = {
      $ref: fc.constantFrom("#", "#/properties/a", "#/anyOf/0", "#/constructor", "elsewhere"),
      type: fc.oneof(type, fc.array(type, { maxLength: 3 })),
      properties: fc.dictionary(fc.constantFrom("a", "b", "__proto__"), child),
      required: fc.subarray(["a", "b", "__proto__"]),
      anyOf: children,
      allOf: children,
      prefixItems: children,
    };
    return { schema: fc.record(keywords, { requiredKeys: [] }) };
  });
  const property = fc.property(schema, (root) => {
    expect(isVariant(shapeOf(root, root), root, undefined)).toBe(true);
    expect(() => JSON.stringify(blank(root, root))).not.toThrow();
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
