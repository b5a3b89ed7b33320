import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { CODE, simulate } from "./harness/device.ts";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import {
  button,
  dialog,
  disclosed,
  field,
  fill,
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
import { Upstream } from "./harness/upstream.ts";

const host = await Host.start();
const upstream = await Upstream.start();
await host.addHelper(upstream.url);
await host.addPerson("mia", "member");

const newKey = () => randomBytes(32).toString("hex");

test("an admin pairs a device that waits, accepts its tools, gives it away and removes it", async (t) => {
  // What the page has on screen is read once more before it leaves the removed device.
  const page = await visit(t, host, "/devices?tab=waiting", { statuses: [404] });
  const device = await simulate(t, host, "--name", "lamp");
  const code = await device.prints(CODE);
  await row(page, code, "lamp").waitFor();
  await inspect(page, "devices-waiting");
  await press(page, `Pair ${code}`);
  await fill(dialog(page), { Agent: "helper" });
  await inspect(page, "devices-pair");
  await submit(page, "Pair");
  await page.getByRole("tab", { name: "Devices" }).click();
  await row(page, "lamp", "Online", "Tools to accept", "administrator", "helper").waitFor();
  await inspect(page, "devices-list");

  await follow(page, "lamp");
  await press(page, "Review");
  await sees(dialog(page), "set_volume");
  await inspect(page, "device-accept");
  await submit(page, "Accept");
  await sees(page, "device-lamp_TOOL");
  await inspect(page, "device-accepted");
  assert.equal((await host.api("GET", "devices/lamp")).connection.is_accepted, true);

  await device.stop();
  await sees(page, "Offline");
  await pick(page, "lamp", "Edit");
  await fill(dialog(page), { Name: "hall", Agent: "None", Owner: "mia" });
  await sees(dialog(page), "threads, files and memory are deleted");
  await inspect(page, "device-edit");
  await submit(page, "Save");
  await loaded(page, "hall");
  const { owner, agent } = await host.api("GET", "devices/hall");
  assert.deepEqual([owner, agent], ["mia", null]);
  await pick(page, "hall", "Remove");
  await submit(page, "Remove");
  await sees(page, "No devices yet");
});

test("a member pairs by a code, sees only their own, and cannot undo an admin's block", async (t) => {
  await host.api("POST", "devices", { devices: [{ key: newKey(), name: "not-hers" }] });
  const code = await (await simulate(t, host)).prints(CODE);
  const page = await visit(t, host, "/devices?add=1", { as: "mia", statuses: [404] });
  await fill(dialog(page), { Code: "BBBB-BBBB", Name: "radio" });
  assert.equal(await field(page, "Owner").count(), 0);
  await press(dialog(page), "Pair");
  await sees(dialog(page), "No device is waiting with that code");
  await submit(page, "Pair", { Code: code.toLowerCase() });
  await row(page, "radio", "Online", "mia").waitFor();
  assert.deepEqual(
    [await row(page, "not-hers").count(), await page.getByRole("tab").count()],
    [0, 0],
  );

  await pick(page, "radio", "Edit");
  await submit(page, "Save", { Agent: "helper" });
  await pick(page, "radio", "Block");
  await row(page, "Blocked", "by mia", "helper").waitFor();
  await pick(page, "radio", "Unblock");
  await row(page, "Blocked").waitFor({ state: "detached" });
  await host.api("PATCH", "devices/radio", { blocked: true });
  await row(page, "Blocked", "by administrator").waitFor();
  assert.equal(await button(page, "Actions for radio").count(), 0);
});

test("a registration token is shown once, lets a device join, and is revoked", async (t) => {
  const page = await visit(t, host, "/devices?tab=tokens");
  await press(page, "Create token");
  await fill(dialog(page), { "Most devices": "3", Expires: "In ten years", Agent: "helper" });
  await inspect(page, "devices-token-add");
  await press(dialog(page), "Create");
  const token = await disclosed(page, /^tenon_dr_/);
  await submit(page, "Done");
  assert(!(await page.content()).includes(token));

  await (await simulate(t, host, "--registration", token)).prints(/Connected/);
  const [{ id, uses_left }] = (await host.api("GET", "registrations")).registrations;
  assert.equal(uses_left, 2);
  await pick(page, id, "Revoke");
  await submit(page, "Revoke");
  await sees(page, "No registration tokens");
});

test("a long list comes a page at a time", async (t) => {
  const devices = Array.from({ length: 60 }, (_, n) => ({ key: newKey(), name: `a-${100 + n}` }));
  await host.api("POST", "devices", { devices });
  const page = await visit(t, host, "/devices");
  await row(page, "a-149", "Offline").waitFor();
  assert.equal(await page.getByRole("row").count(), 1 + 50);
  await press(page, "Next");
  await row(page, "a-150").waitFor();
  assert(await button(page, "Next").isDisabled());
  await press(page, "Previous");
  await row(page, "a-100").waitFor();
});

test("an agent is given a voice, keeps it through an edit, and loses it", async (t) => {
  for (const model of ["ears", "mouth"]) {
    await host.api("PUT", `models/${model}`, { provider: "openai", model, base_url: upstream.url });
  }
  const page = await visit(t, host, "/agents/helper/edit");
  const save = async () => {
    await press(page, "Save");
    await page.waitForURL("**/agents/helper");
    return (await host.api("GET", "agents/helper")).definition.voice;
  };
  await tick(page, "Give it a voice");
  await fill(page, {
    Transcriber: "ears",
    Speaker: "mouth",
    Language: "en",
    "Spoken fallback": "Not now.",
  });
  await inspect(page, "agent-voice");
  const voice = await save();
  assert.deepEqual(
    [voice.transcriber, voice.speaker, voice.language, voice.fallback],
    ["ears", "mouth", "en", "Not now."],
  );
  await sees(page, "Not now.");
  await inspect(page, "agent-with-voice");

  await go(page, "/agents/helper/edit");
  await fill(page, { Description: "Talks" });
  assert.deepEqual(await save(), voice);
  await go(page, "/agents/helper/edit");
  await tick(page, "Give it a voice");
  assert(!(await save()));
});
