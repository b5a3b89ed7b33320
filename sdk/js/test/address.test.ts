import assert from "node:assert/strict";
import { test } from "node:test";
import { address } from "../src/http/address.ts";
import { anyText, fc } from "./property.ts";

const awkward = fc.string({ unit: fc.constantFrom(...".%2e/\\?#&+ {}$é".split("")) });
const value = fc.oneof(anyText, awkward);
const isSegment = (text: string): boolean => !["", ".", ".."].includes(text);

function segmentsOf(url: URL): string[] {
  return url.pathname.split("/").slice(1).map(decodeURIComponent);
}

test("a value stays in its own place", () =>
  fc.assert(
    fc.property(value.filter(isSegment), value, (name, words) => {
      const route = address("/a/{name}/b", { name }, { words, absent: undefined });
      const url = new URL(route, "http://localhost");
      assert.deepEqual(segmentsOf(url), ["a", name, "b"]);
      assert.deepEqual([...url.searchParams], [["words", words]]);
    }),
  ));

test("a file's path keeps its folders", () => {
  const name = value.filter((text) => isSegment(text) && !text.includes("/"));
  fc.assert(
    fc.property(fc.array(name, { minLength: 1 }), (names) => {
      const url = new URL(address("/files/{path}", { path: names.join("/") }), "http://localhost");
      assert.deepEqual(segmentsOf(url), ["files", ...names]);
    }),
  );
});

test("a value that would lead to another route is refused", () => {
  for (const path of ["", "/", ".", "..", "../threads/1", "a/../../tokens"]) {
    assert.throws(() => address("/files/{path}", { path }), /is not a valid path/);
  }
  assert.throws(() => address("/agents/{name}", {}), /is not a valid name/);
});
