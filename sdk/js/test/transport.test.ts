import assert from "node:assert/strict";
import { test } from "node:test";
import { Tenon } from "../src/index.ts";

function answering(response: Response): Tenon {
  return new Tenon({ url: "http://127.0.0.1", token: "t", fetch: () => Promise.resolve(response) });
}

test("a web page is not taken for an empty answer", async () => {
  const page = new Response("<!doctype html>", { headers: { "Content-Type": "text/html" } });
  await assert.rejects(answering(page).me(), { code: "internal", message: /web page/ });
});

test("an answer with no content is a success", async () => {
  const tenon = answering(new Response(null, { status: 204 }));
  await assert.doesNotReject(tenon.workspace().thread("1").delete());
});
