import assert from "node:assert/strict";
import { test } from "node:test";
import { readFailure } from "../src/http/failure.ts";
import { mayRetry } from "../src/http/retry.ts";
import { anyText, fc } from "./property.ts";

test("the host's error keeps its fields", () =>
  fc.assert(
    fc.property(anyText, fc.option(anyText), (message, hint) => {
      const sent = { code: "tool_failed", reason: "timeout", message, hint };
      const error = readFailure(422, JSON.stringify({ error: sent }));
      assert.deepEqual(
        [error.status, error.code, error.reason, error.message, error.hint],
        [422, "tool_failed", "timeout", message, hint ?? undefined],
      );
    }),
  ));

test("any other body gets its code from the status", () => {
  const nearMiss = fc.jsonValue().map((error) => JSON.stringify({ error }));
  fc.assert(
    fc.property(fc.oneof(anyText, fc.json(), nearMiss), (body) => {
      assert.equal(readFailure(502, body).code, "unavailable");
    }),
  );
});

test("a write is repeated only after a 429 with a short Retry-After", () => {
  const isRepeated = (status: number, retryAfter: string | null): boolean =>
    mayRetry(readFailure(status, "", retryAfter), false);
  assert.equal(isRepeated(429, "1"), true);
  assert.equal(isRepeated(429, "3600"), false);
  assert.equal(isRepeated(429, "soon"), false);
  assert.equal(isRepeated(429, null), false);
  assert.equal(isRepeated(503, "1"), false);
});
