// The pages of the services for devices: Updates, Telemetry, Content and Gameplay.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { connectDevice } from "./harness/fleet.ts";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import {
  chooseFiles,
  dialog,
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
import { textFile } from "./harness/samples.ts";
import { call, enable } from "./harness/services.ts";

/** Short enough for a pet's name. */
const MARKUP = "<img id=planted src=x>";
const MINUTE = 60_000;

const host = await Host.start();
await host.addPerson("mia", "member");
const lamp = await connectDevice(host, "lamp", "mia");
const porch = await connectDevice(host, "porch");

const folder = await mkdtemp(join(tmpdir(), "tenon-firmware-"));
after(() => rm(folder, { recursive: true }));
const [keyFile, image] = [join(folder, "firmware.key"), join(folder, "my lamp.bin")];
await writeFile(image, "firmware");
const publicKey = await host.tenon("ota", "new-key", keyFile);

const fleetLinks = (page: Page) => page.getByRole("list", { name: "Fleet" }).getByRole("link");
const openTab = (page: Page, name: string) => page.getByRole("tab", { name, exact: true }).click();

async function cells(line: Locator): Promise<string[]> {
  await line.waitFor();
  return line.getByRole("cell").allInnerTexts();
}

async function staysText(scope: Page | Locator): Promise<void> {
  await sees(scope, MARKUP);
  assert.equal(await scope.locator("#planted").count(), 0);
}

/** A shell splits the dialog's command into words, as it would for whoever pastes it. */
async function runShownCommand(page: Page): Promise<void> {
  const command = await dialog(page).locator("pre").innerText();
  const script = `tenon() { printf '%s\\n' "$@"; }; ${command}`;
  const words = execFileSync("sh", ["-c", script], { cwd: folder, encoding: "utf8" });
  await host.tenon(...words.trimEnd().split("\n"), "--key", keyFile);
  await press(dialog(page), "Done");
  await page.reload();
}

test("an admin is offered each service, and a member only what is enabled and for them", async (t) => {
  const hers = await visit(t, host, "/telemetry", { as: "mia" });
  await sees(hers, "An admin of this workspace can enable it.");
  assert.deepEqual(await fleetLinks(hers).allInnerTexts(), ["Devices"]);

  const page = await visit(t, host, "/");
  const plugins = {
    Telemetry: "telemetry",
    Content: "content",
    Gameplay: "gameplay",
    Updates: "ota",
  };
  for (const [link, plugin] of Object.entries(plugins)) {
    await follow(page, link);
    await sees(page, `The ${plugin} service is not enabled`);
  }
  await press(page, "Enable ota");
  await dialog(page).getByLabel("keys").fill(publicKey);
  await submit(page, "Allow and enable");
  await sees(page, "No releases yet");
  await inspect(page, "updates-empty");

  await enable(host, "telemetry", "content", "gameplay");
  await page.reload();
  const empty = {
    Telemetry: "No readings yet",
    Content: "Nothing in the catalog",
    Gameplay: "Nobody has played",
  };
  for (const [link, words] of Object.entries(empty)) {
    await follow(page, link);
    await sees(page, words);
    await inspect(page, `${link.toLowerCase()}-empty`);
  }

  await hers.reload();
  await sees(hers, "No readings yet");
  assert.deepEqual(await fleetLinks(hers).allInnerTexts(), ["Devices", "Telemetry", "Gameplay"]);
  await go(hers, "/updates");
  await loaded(hers, "No access");
});

test("a release is published by the shown command, widened, halted, resumed and rolled back", async (t) => {
  await host.tenon("enable", "ota", "--config", `keys=${publicKey}`);
  await host.tenon("ota", "publish", "lamp", "1.0.0", image, "--key", keyFile);
  const page = await visit(t, host, "/updates", { statuses: [409] });
  const notes = `-It's $HOME ${MARKUP}`;
  await press(page, "Publish");
  await fill(dialog(page), {
    Model: "lamp",
    Version: "1.1.0",
    "The image's file": image,
    Notes: notes,
  });
  await inspect(page, "updates-publish");
  await runShownCommand(page);
  await row(page, "1.1.0", notes, "100% of develop").waitFor();
  await staysText(page);

  await pick(page, "lamp 1.1.0", "Change the stage");
  await tick(page, "stable");
  assert.equal(await field(page, "Share, in percent").inputValue(), "");
  await inspect(page, "updates-stage");
  await submit(page, "Save", { "Share, in percent": "100", Sample: "2" });
  await row(page, "1.1.0", "100% of stable").waitFor();

  const check = { model: "lamp", version: "1.0.0" };
  await pick(page, "lamp 1.1.0", "Pause");
  await row(page, "1.1.0", "Paused").waitFor();
  assert.equal(await lamp.call("ota", "check", check), null);
  await pick(page, "lamp 1.1.0", "Resume");
  await row(page, "1.1.0", "Rolling").waitFor();

  for (const device of [lamp, porch]) await device.call("ota", "check", check);
  await lamp.call("ota", "report", { version: "1.1.0", installed: true });
  await porch.call("ota", "report", { version: "1.1.0", installed: false, error: MARKUP });
  await sees(page.getByRole("alert"), "It has failed on 1 of 2 devices");
  assert.deepEqual((await cells(row(page, "Halted"))).slice(2, 5), ["1", "1", "1"]);
  await inspect(page, "updates");

  await openTab(page, "Devices");
  await staysText(row(page, "porch", "1.0.0", "Failed"));
  await press(page, "Change channel: porch");
  await tick(page, "beta");
  await submit(page, "Save");
  await row(page, "porch", "beta").waitFor();
  await inspect(page, "updates-devices");
  await fill(page, { Model: "lamp", Version: "1.1.0" });
  await row(page, "porch").waitFor({ state: "detached" });
  await row(page, "lamp", "Installed").waitFor();

  await openTab(page, "Releases");
  await pick(page, "lamp 1.1.0", "Resume");
  await submit(page, "Resume");
  assert.deepEqual((await cells(row(page, "1.1.0", "Rolling"))).slice(2, 5), ["0", "0", "1"]);
  await pick(page, "lamp 1.1.0", "Roll back");
  await runShownCommand(page);
  await row(page, "Rolled back", "Back to 1.0.0").waitFor();
  await pick(page, "lamp 1.1.0", "Remove");
  await press(dialog(page), "Remove");
  // The lamp still runs it, and would lose its way back.
  await dialog(page).getByRole("alert").waitFor();
  await lamp.call("ota", "check", check);
  await submit(page, "Remove");
  await row(page, "1.1.0").waitFor({ state: "detached" });
});

test("a rule raises an alert, and an owner sees their device's chart with its gap", async (t) => {
  await enable(host, "telemetry");
  const page = await visit(t, host, "/telemetry?tab=rules");
  await press(page, "Add rule");
  await inspect(page, "telemetry-rule");
  await submit(page, "Add", {
    Name: "low",
    Metric: "battery.percent",
    "Raise below": "15",
    Margin: "5",
  });
  await row(page, "low", "below 15", "at 20 or more").waitFor();
  await inspect(page, "telemetry-rules");

  // Five minutes apart for 20 hours, with four hours of silence, and ending at 10%.
  const readings = Array.from({ length: 240 }, (_, ago) => ({
    at: Date.now() - ago * 5 * MINUTE,
    battery: { percent: 10 + Math.round(ago / 3) + (ago % 2) * 6 },
  })).filter((_, ago) => ago < 100 || ago >= 148);
  await openTab(page, "Devices");
  await porch.call("telemetry", "report", {
    readings: [{ battery: { percent: 80, charging: true } }],
  });
  await lamp.call("telemetry", "report", { readings: [{ network: { kind: MARKUP, rssi: -61 } }] });
  await lamp.call("telemetry", "report", { readings });
  await row(page, "lamp", "10%", "low").waitFor();
  await row(page, "porch", "80% charging").waitFor();
  await inspect(page, "telemetry");

  const hers = await visit(t, host, "/telemetry", { as: "mia" });
  await row(hers, "lamp").waitFor();
  assert.equal((await row(hers, "porch").count()) + (await hers.getByRole("tab").count()), 0);
  await follow(hers, "lamp");
  await loaded(hers, "lamp");
  await staysText(row(hers, "network.kind"));
  await sees(hers.getByRole("figure"), "the mean of 192 readings, from 10 to 96");
  assert.equal(await hers.getByRole("figure").locator("svg g").count(), 2);
  await inspect(hers, "telemetry-device");
  const slider = hers.getByRole("slider", { name: "battery.percent over time" });
  await slider.press("Home");
  assert.match((await slider.getAttribute("aria-valuetext")) ?? "", / 96\b/);

  await fill(hers, { Metric: "network.rssi" });
  await hers.getByRole("radio", { name: "7d" }).press("Space");
  await sees(hers.getByRole("figure"), "one reading");
  await tick(hers, "Table");
  const table = hers.getByRole("table", { name: "network.rssi over time" });
  assert.deepEqual((await cells(row(table, "-61"))).slice(1), ["-61", "-61", "-61", "1"]);
  await press(hers, "Earlier");
  await sees(hers, "No readings in this range");

  await openTab(page, "Alert rules");
  await pick(page, "low", "Remove");
  await submit(page, "Remove");
  await sees(page, "No alert rules yet");
});

test("what is uploaded, made current and entitled is what a device syncs", async (t) => {
  await enable(host, "content");
  const synced = async (device: typeof lamp): Promise<string[]> => {
    const { fetch } = await device.call("content", "manifest", { locales: ["fr"] });
    return fetch.map((it: { path: string }) => it.path);
  };
  const page = await visit(t, host, "/content", { statuses: [404] });
  await press(page, "Upload");
  await chooseFiles(page, "Choose a file", [textFile("Story fox.ogg", "one", "audio/ogg")]);
  await inspect(page, "content-upload");
  await submit(page, "Upload", { Title: MARKUP, Locale: "fr" });
  await staysText(row(page, "story-fox", "Audio", "fr v1"));
  for (const Locale of ["fr", "pt-BR"]) {
    await pick(page, "story-fox", "Upload a version or a locale");
    await chooseFiles(page, "Choose a file", [textFile("fox.ogg", "two", "audio/ogg")]);
    await submit(page, "Upload", { Locale });
  }
  await row(page, "fr v2, pt-br v1").waitFor();
  await inspect(page, "content");
  await press(page, "Versions of story-fox");
  await press(page, "Make current: fr v1");
  await row(dialog(page), "fr v1", /Current/).waitFor();
  await inspect(page, "content-versions");
  await press(dialog(page), "Close");
  assert.deepEqual(await synced(porch), []);

  await pick(page, "story-fox", "Entitle");
  await fill(dialog(page), { Device: "nobody" });
  await press(dialog(page), "Add");
  await sees(dialog(page).getByRole("alert"), "nobody");
  await inspect(page, "content-entitle");
  await submit(page, "Add", { Device: "porch" });
  await openTab(page, "Entitlements");
  await press(page, "Add entitlement");
  await tick(page, "A person");
  await submit(page, "Add", { Person: "mia", Items: "story-*", Lasts: "3d" });
  await row(page, "mia", "story-*", "in 3 days").waitFor();
  await inspect(page, "content-entitlements");
  for (const device of [lamp, porch])
    assert.deepEqual(await synced(device), ["items/story-fox/fr/1"]);
  await pick(page, "story-fox of porch", "Revoke");
  await submit(page, "Revoke");
  assert.deepEqual(await synced(porch), []);

  await openTab(page, "Catalog");
  await pick(page, "story-fox", "Edit");
  await tick(page, "Free");
  await submit(page, "Save", { Title: "The fox" });
  await row(page, "The fox", "Free").waitFor();
  assert.equal((await synced(porch)).length, 1);
  await pick(page, "story-fox", "Remove a locale");
  await submit(page, "Remove", { Locale: "fr" });
  assert.deepEqual(await synced(porch), []);
  await pick(page, "story-fox", "Remove");
  await submit(page, "Remove");
  await sees(page, "Nothing in the catalog");
});

test("a long catalog comes a page at a time", async (t) => {
  await enable(host, "content");
  for (let nth = 10; nth <= 60; nth++)
    await host.api(
      "PUT",
      `services/content/http/items/beep-${nth}/any?kind=audio`,
      new Blob(["."]),
    );
  const page = await visit(t, host, "/content");
  await row(page, "beep-59").waitFor();
  await press(page, "Next");
  await pick(page, "beep-60", "Remove");
  await submit(page, "Remove");
  await sees(page, "There are no more");
  await press(page, "Previous");
  await row(page, "beep-10").waitFor();
});

test("a grant whose reply is lost pays once, and a member sees only their own points", async (t) => {
  await enable(host, "gameplay");
  await lamp.call("gameplay", "adopt", { name: MARKUP });
  await lamp.call("gameplay", "rename", { name: MARKUP });
  for (const [device, score] of [
    [lamp, 900],
    [porch, 1200],
  ] as const)
    await device.call("gameplay", "finish_game", { request: "1", game: "quiz", won: true, score });
  const page = await visit(t, host, "/gameplay", { statuses: [409, 502] });
  await staysText(row(page, "lamp", "happy"));
  await inspect(page, "gameplay");

  await page.route(
    "**/methods/grant*",
    async (route) => {
      await route.fetch();
      await route.fulfill({ status: 502, body: "The proxy has lost it" });
    },
    { times: 1 },
  );
  await press(page, "Grant points to lamp");
  await fill(dialog(page), { Points: "25", Reason: MARKUP });
  await press(dialog(page), "Grant");
  await dialog(page).getByRole("alert").waitFor();
  await submit(page, "Grant");
  await sees(page, "An earlier try had gone through");
  await press(page, "Grant points to lamp");
  await submit(page, "Grant", { Points: "-5", Reason: "A fine" });
  const { items } = await call(host, "gameplay", "ledger", { player: lamp.id });
  assert.deepEqual(
    items.map((it: { amount: number }) => it.amount),
    [-5, 25, 20, -50, 100],
  );
  await press(page, "Ledger of lamp");
  await staysText(row(dialog(page), "+25", "95"));
  await inspect(page, "gameplay-ledger");
  await press(dialog(page), "Close");

  await press(page, "Grant points");
  await tick(page, "A person");
  await submit(page, "Grant", { Person: "mia", Points: "7", Reason: "Welcome" });
  const hers = await visit(t, host, "/gameplay?add=1", { as: "mia" });
  await row(hers, "Welcome", "107").waitFor();
  assert.equal(await hers.getByRole("main").getByRole("button").count(), 0);
  await inspect(hers, "gameplay-own");
  await openTab(hers, "Leaderboards");
  await fill(hers, { Board: "quiz" });
  await row(hers, "1. porch", "1,200").waitFor();
  await staysText(row(hers, "2. ", "900"));
  await inspect(hers, "gameplay-board");

  await openTab(page, "Rules");
  await sees(page, "up to 3 pets");
  await inspect(page, "gameplay-rules");
  await follow(page, "Change the settings");
  await sees(dialog(page), "daily_cap");
});
