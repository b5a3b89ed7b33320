import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import { startWitness } from "./harness/loopback.ts";
import {
  dialog,
  disclosed,
  fill,
  follow,
  pick,
  press,
  row,
  sees,
  submit,
  visit,
} from "./harness/person.ts";
import { until } from "./harness/until.ts";
import { UNSCRIPTED, Upstream } from "./harness/upstream.ts";

const host = await Host.start();
await host.addHelper((await Upstream.start()).url);

test("a schedule starts an agent, is run now, paused and removed", async (t) => {
  // A poll of its history may reach the host after the trigger is removed.
  const allowances = { timezoneId: "Europe/Oslo", statuses: [404] };
  const page = await visit(t, host, "/triggers?add=1", allowances);
  await fill(dialog(page), {
    Name: "digest",
    "Cron line": "0 9 29 2 *",
    Agent: "helper",
    Message: "Sum up",
  });
  await inspect(page, "triggers-add");
  await submit(page, "Save");
  await row(page, "digest", "Europe/Oslo", "Starts helper").waitFor();

  await follow(page, "digest");
  await sees(page, "It has not fired yet");
  await press(page, "Run now: digest");
  await follow(row(page, "manual", "Done"), "Open the thread");
  await sees(page, UNSCRIPTED);

  await page.goBack();
  await pick(page, "digest", "Pause");
  await sees(page, "Paused");
  assert.equal((await host.api("GET", "triggers/digest")).definition.paused, true);
  await pick(page, "digest", "Remove");
  await submit(page, "Remove");
  await sees(page, "No triggers yet");
});

test("a webhook's URL and secret are shown, and a request signed with it calls the tool", async (t) => {
  const page = await visit(t, host, "/triggers?add=1");
  await fill(dialog(page), {
    Name: "inbox",
    When: "On a webhook",
    Then: "Call a tool",
    Tool: "files_write",
    Arguments: "{path",
  });
  await press(page, "Save");
  await sees(page.getByRole("alert"), "not JSON");
  await fill(dialog(page), { Arguments: `{"path": "inbox.txt", "content": "\${payload}"}` });
  await press(page, "Save");
  const key = Buffer.from((await disclosed(page, /^whsec_/)).slice("whsec_".length), "base64");
  const url = await disclosed(page, /\/v1\/hooks\//);
  await submit(page, "Done");

  const [body, now] = ["A parcel has come", String(Math.floor(Date.now() / 1000))];
  const signature = createHmac("sha256", key).update(`one.${now}.${body}`).digest("base64");
  const headers = {
    "webhook-id": "one",
    "webhook-timestamp": now,
    "webhook-signature": `v1,${signature}`,
  };
  assert.equal((await fetch(url, { method: "POST", headers, body })).status, 200);
  await follow(page, "inbox");
  await row(page, "webhook", "Done").waitFor();
  assert.equal(await (await host.fetch("GET", "files/inbox.txt")).text(), body);
});

test("an event is sent to a URL, and an edit makes it a one-off", async (t) => {
  const receiver = await startWitness();
  const page = await visit(t, host, "/triggers?add=1", { timezoneId: "Asia/Tokyo" });
  await fill(dialog(page), {
    Name: "notify",
    When: "On an event",
    Event: "policy.*",
    Then: "Send a webhook",
    URL: `${receiver.url}/news`,
  });
  await press(page, "Save");
  await submit(page, "Done");
  await host.api("PUT", "policy/none_*", { policy: "deny" });
  await until("the event has arrived", () => receiver.paths.includes("/news"));

  await pick(page, "notify", "Edit");
  await submit(page, "Save", {
    When: "Once",
    "Date and time": "2099-01-31T09:30",
    "Time zone": "Asia/Tokyo",
  });
  assert.match((await host.api("GET", "triggers/notify")).next, /^2099-01-31T00:30/);
});
