import assert from "node:assert/strict";
import { test } from "node:test";
import { Tenon } from "../src/index.ts";
import { collect } from "./property.ts";

/** The service `ledger` of a host that gives these answers in turn, and what that host is asked. */
function ledger(...answers: Response[]) {
  const asked: string[] = [];
  const fetch: typeof globalThis.fetch = (url, init) => {
    asked.push(`${init?.method} ${(url as string).split("/services/ledger/")[1]}`);
    return Promise.resolve(answers.shift() ?? assert.fail("one request too many"));
  };
  const tenon = new Tenon({ url: "http://127.0.0.1", token: "t", fetch });
  return { service: tenon.workspace().service("ledger"), asked };
}

const stream = (...frames: string[]) =>
  new Response(frames.map((frame) => `${frame}\n\n`).join(""), {
    headers: { "Content-Type": "text/event-stream" },
  });
const event = (id: number) => `id: ${id}\ndata: ${JSON.stringify({ id, topic: "moved" })}`;

test("a stream resumes where it began, then after its last event, and ends with an error", async () => {
  const { service, asked } = ledger(
    stream("id: 7"),
    stream("id: 7", ": still here", event(9)),
    stream(
      "id: 9",
      event(10),
      'event: error\ndata: {"error":{"code":"not_found","message":"gone"}}',
    ),
  );
  const ids: number[] = [];
  const follow = async () => {
    for await (const { id } of service.events({ topic: "moved" })) ids.push(id);
  };
  await assert.rejects(follow, { code: "not_found" });
  assert.deepEqual(ids, [9, 10]);
  assert.deepEqual(asked, [
    "GET events?topic=moved",
    "GET events?after=7&topic=moved",
    "GET events?after=9&topic=moved",
  ]);
});

test("dead letters come from every page", async () => {
  const { service, asked } = ledger(
    Response.json({ letters: [{ id: "a" }], next: "a" }),
    Response.json({ letters: [{ id: "b" }], next: null }),
  );
  assert.deepEqual(await collect(service.deadLetters()), [{ id: "a" }, { id: "b" }]);
  assert.deepEqual(asked, ["GET dead-letters", "GET dead-letters?after=a"]);
});

test("a method's call is not repeated after a failure that may have had its effect", async () => {
  const error = { code: "unavailable", message: "stopping" };
  const { service, asked } = ledger(Response.json({ error }, { status: 503 }));
  await assert.rejects(service.call("transfer"), { code: "unavailable" });
  assert.deepEqual(asked, ["POST methods/transfer"]);
});
