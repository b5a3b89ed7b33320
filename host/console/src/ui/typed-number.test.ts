import { expect, test } from "vitest";
import { separatorFault } from "./typed-number.ts";

test.each([
  ["en-US", ["", "2.50", "2500", "128,000", "-1,000,000.5", " 1,000 "]],
  ["en-IN", ["1,00,000"]],
  ["de-DE", ["2,50", "128.000", "1.000,5"]],
  ["fr-FR", ["2,50", "128 000"]],
])("what %s writes is taken", (locale, texts) => {
  for (const text of texts) expect(separatorFault(text, locale), text).toBeUndefined();
});

test.each([
  ["en-US", ["2,50", "0,5", "0,125", ",5", "1.000,50", "1,0000", "1234,567"]],
  ["de-DE", ["2.50", "0.125", "1,000.50"]],
])("in %s, another locale's decimal point is not dropped", (locale, texts) => {
  for (const text of texts) expect(separatorFault(text, locale), text).toContain(text);
});
