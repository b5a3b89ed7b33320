import fc from "fast-check";
import { expect, test } from "vitest";
import { indented, reveal } from "./json-text.ts";

const seeded = { seed: 1 };

test("revealing keeps the value, and leaves nothing unseen", () => {
  const text = fc.string({ unit: fc.constantFrom(...'a\\"é\u202e\u200b\u00ad\u{e0041}') });
  fc.assert(
    fc.property(fc.dictionary(text, text), (value) => {
      const shown = reveal(JSON.stringify(value));
      expect(JSON.parse(shown)).toEqual(value);
      expect(shown).toMatch(/^[ -~é]*$/);
    }),
    seeded,
  );
});

test("indenting gives the same value, or nothing", () => {
  const compact = (json: string): string => JSON.stringify(JSON.parse(json));
  fc.assert(
    fc.property(fc.oneof(fc.json(), fc.string()), (json) => {
      const shown = indented(json);
      expect(shown === undefined || compact(shown) === compact(json)).toBe(true);
    }),
    seeded,
  );
  expect(indented('{"id":7}')).toBe('{\n  "id": 7\n}');
  expect(indented('{"id":9007199254740993}')).toBeUndefined();
});
