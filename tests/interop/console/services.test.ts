import assert from "node:assert/strict";
import { test } from "node:test";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import {
  dialog,
  follow,
  go,
  loaded,
  pick,
  press,
  row,
  sees,
  submit,
  tick,
  visit,
} from "./harness/person.ts";
import { addDeadLetters, call, enable } from "./harness/services.ts";
import { until } from "./harness/until.ts";

const host = await Host.start();
await host.addPerson("mia", "member");
await host.addPerson("vera", "viewer");
await addDeadLetters(host, { "ping.late": "key", "ping.lost": "never" });

test("all see who may call each method, members the site, and neither the dead letters", async (t) => {
  const [{ url }] = (await host.api("GET", "services")).services;
  for (const [as, sites] of Object.entries({ mia: [url], vera: [] })) {
    const page = await visit(t, host, "/services", { as });
    await follow(page, "ledger");
    await row(page, "transfer", "Agents", "Members").waitFor();
    await row(page, "who_as_device", "Devices").waitFor();
    const links = await page.getByRole("link", { name: "Open the site" }).all();
    assert.deepEqual(await Promise.all(links.map((it) => it.getAttribute("href"))), sites);
    assert.equal(await page.getByText("Dead letters").count(), 0);
  }
});

test("an admin retries one dead letter, and discards another", async (t) => {
  const page = await visit(t, host, "/services");
  await row(page, "ledger", "2 dead letters").waitFor();
  await follow(page, "ledger");
  await row(page, "ping.late", "key is missing").waitFor();
  await pick(page, "ping.lost", "Show its data");
  await sees(dialog(page), "never");
  await press(page, "Close");
  await pick(page, "ping.lost", "Discard");
  await submit(page, "Discard");

  await call(host, "ledger", "write", { steps: [{ put: ["key", 1] }] });
  await press(page, "Retry ping.late");
  await sees(page, "There are none");
  await until("it is delivered", async () => {
    const { entries } = await host.api("GET", "calls?name=ledger_hook.on-event&outcome=ok");
    return entries.length > 0;
  });
});

test("events are asked for on the consent screen, and outlast a change of the rest", async (t) => {
  const events = async () => {
    const { plugins } = await host.api("GET", "plugins");
    return plugins.find(({ name }: { name: string }) => name === "memory").grant.events.sort();
  };
  const page = await visit(t, host, "/plugins/memory?consent=1");
  await sees(dialog(page), "to read the runs of agents");
  await sees(page, "Deletes a fact that is wrong");
  assert.equal(await page.getByText("Deletes a lesson").count(), 0, "it is no tool");
  await inspect(page, "consent-events");
  await submit(page, "Allow and enable");
  await sees(page, "Read the conversation of a run that has finished");

  await press(page, "Change grant");
  await tick(page, /^Ask any model/);
  await submit(page, "Save grant");
  assert.deepEqual(await events(), ["host:run.finished", "host:run.starting"]);

  await press(page, "Change grant");
  await tick(page, /host:run\.finished/);
  await submit(page, "Save grant");
  assert.deepEqual(await events(), ["host:run.starting"]);
});

test("a disabled service keeps its data, unless the admin asks to delete it", async (t) => {
  await call(host, "memory", "remember", { fact: "Works in oak." });
  const page = await visit(t, host, "/");
  for (const [deletes, facts] of [
    [false, 1],
    [true, 0],
  ] as const) {
    await go(page, "/plugins/memory");
    await page.reload();
    await loaded(page, "memory");
    await press(page, "More for memory");
    await page.getByRole("menuitem", { name: "Disable" }).click();
    if (deletes) await tick(page, "Also delete its data");
    await inspect(page, "service-disable");
    await submit(page, "Disable");
    await enable(host, "memory");
    assert.equal((await call(host, "memory", "list")).length, facts);
  }
});
