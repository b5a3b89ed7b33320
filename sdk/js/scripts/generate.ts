/** Writes src/schema.ts from the host's OpenAPI document. */

import { readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import openapiTS, { astToString } from "openapi-typescript";
import ts from "typescript";

const HEADER = `// Generated from the host's OpenAPI document: \`npm run generate -- DOCUMENT.json\`.
// biome-ignore-all format: generated

`;

const [document] = process.argv.slice(2);
if (!document) {
  console.error("usage: npm run generate -- DOCUMENT.json");
  process.exit(2);
}

// npm runs a script in the package's folder, and INIT_CWD is where the command was typed.
const text = await readFile(resolve(process.env.INIT_CWD ?? ".", document), "utf8");
const types = await openapiTS(text, {
  // A request may leave out a field that has a default.
  defaultNonNullable: false,
  emptyObjectsUnknown: true,
  transform: (schema) =>
    schema.format === "binary" ? ts.factory.createTypeReferenceNode("Blob") : undefined,
});
await writeFile(new URL("../src/schema.ts", import.meta.url), HEADER + astToString(types));
