// What a property's comment adds to its schema.

import ts from "typescript";
import { BuildError } from "./error.mjs";

/** @import { Schema } from "./schema.mjs" */

const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems"];
const TEXTS = ["pattern", "format"];

/**
 * @param {ts.TypeChecker} checker
 * @param {ts.Symbol} property
 * @param {Schema} bare The schema of its type.
 * @param {ts.Node} node
 * @returns {Schema}
 */
export function annotated(checker, property, bare, node) {
  const description = ts.displayPartsToString(property.getDocumentationComment(checker)).trim();
  /** @type {Schema} */
  const schema = description ? { description, ...bare } : { ...bare };
  for (const { name, text: parts } of property.getJsDocTags(checker)) {
    const text = ts.displayPartsToString(parts).trim();
    const number = text ? Number(text) : Number.NaN;
    /** @param {string} what */
    const needs = (what) => BuildError.at(node, `\`@${name}\` needs ${what}`);
    if (name === "integer") {
      const numeric = [schema, ...(schema.anyOf ?? [])].find(({ type }) => type === "number");
      if (!numeric) throw needs("a property of the type `number`");
      if (text) throw needs("nothing after it: put the description before the tags");
      numeric.type = "integer";
    } else if (BOUNDS.includes(name)) {
      if (!Number.isFinite(number)) throw needs("a number");
      schema[name] = number;
    } else if (COUNTS.includes(name)) {
      if (!Number.isInteger(number) || number < 0) throw needs("a whole number from 0 up");
      schema[name] = number;
    } else if (TEXTS.includes(name)) {
      if (!text) throw needs("a value");
      schema[name] = text;
    }
  }
  return schema;
}
