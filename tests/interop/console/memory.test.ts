import assert from "node:assert/strict";
import { test } from "node:test";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import { fill, press, row, sees, submit, visit } from "./harness/person.ts";
import { call, enable, teach } from "./harness/services.ts";
import { Upstream } from "./harness/upstream.ts";

const LESSON = "Ask for the thickness before a cut list.";

const upstream = await Upstream.start();
const host = await Host.start();
await host.addHelper(upstream.url);
await host.addPerson("mia", "member");
await enable(host, "memory");
await teach(host, upstream, { facts: [{ text: "Works in oak." }], lessons: [LESSON] });
await teach(host, upstream, { helpful: [1] });

test("a person adds, forgets and erases their own facts, and sees nobody else's", async (t) => {
  const page = await visit(t, host, "/memory", { as: "mia" });
  await sees(page, "Nothing is remembered of you");
  for (const [Fact, agent] of [
    ["Prefers metric units.", "Every agent"],
    ["Owns a bandsaw.", "helper"],
    ["Lives near Bergen.", "helper"],
  ]) {
    await press(page, "Add fact");
    await submit(page, "Add", { Fact, "Recalled by": agent });
    await row(page, Fact, agent).waitFor();
  }
  await press(page, "Forget: Owns a bandsaw.");
  await row(page, "bandsaw").waitFor({ state: "detached" });

  await fill(page, { "Recalled by": "helper" });
  await press(page, "Erase all");
  await inspect(page, "memory-erase");
  await submit(page, "Erase");
  await row(page, "Bergen").waitFor({ state: "detached" });
  await row(page, "metric").waitFor();
  await fill(page, { "Recalled by": "Any agent" });
  await press(page, "Erase all");
  await submit(page, "Erase");
  await sees(page, "Nothing is remembered of you");
  assert.equal((await call(host, "memory", "list")).length, 1);
});

test("members see the lessons with their counts, and only an admin deletes one", async (t) => {
  const hers = await visit(t, host, "/memory?tab=lessons", { as: "mia" });
  await row(hers, LESSON).waitFor();
  const cells = await row(hers, LESSON).getByRole("cell").allInnerTexts();
  assert.deepEqual(cells.slice(1, 4), ["helper", "1", "0"]);
  assert.equal(await hers.getByRole("main").getByRole("button").count(), 0);

  const page = await visit(t, host, "/memory?tab=lessons");
  await press(page, `Delete: ${LESSON}`);
  await submit(page, "Delete");
  await sees(page, "No lessons yet");
});
