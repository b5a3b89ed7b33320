// What a model, a tool, a plugin's author, a device or a file says is shown, and never run or loaded.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { addDevice } from "./harness/device.ts";
import { Host } from "./harness/host.ts";
import { startWitness } from "./harness/loopback.ts";
import { chooseFiles, dialog, fill, go, press, say, sees, visit } from "./harness/person.ts";
import { textFile, wordCounter } from "./harness/samples.ts";
import {
  addDeadLetters,
  addDocuments,
  call,
  enable,
  instructions,
  teach,
} from "./harness/services.ts";
import { Upstream } from "./harness/upstream.ts";

const upstream = await Upstream.start();
const witness = await startWitness();
const host = await Host.start();
await host.addHelper(upstream.url);
await host.enableProbe();

const MARKUP = `<img id=planted src='${witness.url}/img' onerror='alert(1)'><script>alert(2)</script>`;
/** A file's name holds no slash. */
const NAME = "<img id=planted src=x onerror=alert(3)>.txt";
const SVG = `<svg xmlns="http://www.w3.org/2000/svg" id="planted"><image href="${witness.url}/svg"/></svg>`;

/** The tab itself is watched for dialogs, for breaches of its policy and for requests elsewhere. */
async function assertInert(page: Page): Promise<void> {
  const planted = "#planted, body script, iframe, object, embed, a[href^='javascript' i]";
  assert.equal(await page.locator(planted).count(), 0);
  assert.deepEqual(witness.paths, []);
}

test("a model's words, a tool's result and an attachment stay text in a chat", async (t) => {
  const page = await visit(t, host, "/chat");
  upstream.reply({ tool: "probe_echo", arguments: { value: MARKUP } });
  upstream.reply(
    `${MARKUP}\n\n![A tracker](${witness.url}/markdown) [Press me](javascript:alert(4)) [Leave](/v1/logout)`,
  );
  await chooseFiles(page, "Attach", [
    textFile(NAME, MARKUP),
    textFile("drawing.svg", SVG, "image/svg+xml"),
  ]);
  await say(page, MARKUP);

  const messages = page.getByRole("region", { name: "Messages" });
  const [call, reply] = [0, 1].map((nth) =>
    messages.getByRole("article", { name: "Agent" }).nth(nth),
  );
  await sees(reply, MARKUP);
  await reply.getByRole("link", { name: "A tracker" }).waitFor();
  assert.equal(await reply.getByRole("link", { name: /Press me|Leave/ }).count(), 0);
  await call.getByRole("button", { name: "probe_echo" }).click();
  await sees(call.locator("pre").last(), MARKUP);
  await sees(messages, NAME);
  await sees(page.getByRole("heading", { level: 1 }), "<img id=planted");
  assert.equal(await messages.locator("img").count(), 0);
  await assertInert(page);
});

test("a plugin's description, reasons, results and logs stay text", async (t) => {
  const manifest = `name = "shady"\nversion = "1.0.0"\ndescription = "${MARKUP}"\ncapabilities.files = { access = "read", reason = "${MARKUP}" }`;
  await host.api("POST", "/v1/plugins", new Blob([new Uint8Array(await wordCounter(manifest))]));
  const page = await visit(t, host, "/plugins");
  await sees(page.getByRole("table", { name: "Available plugins" }), MARKUP);
  await press(page, "Enable shady");
  await sees(dialog(page), MARKUP);
  await assertInert(page);

  await go(page, "/playground?tool=probe_broadcast");
  await fill(page, { text: MARKUP });
  await press(page, "Run");
  await sees(page.getByRole("region", { name: "Result" }), MARKUP);
  await assertInert(page);

  await go(page, "/activity");
  await press(page, "probe_broadcast");
  await sees(dialog(page), MARKUP);
  await assertInert(page);
});

test("a file's name and content stay text, whatever it is called", async (t) => {
  const shown = {
    [NAME]: MARKUP,
    "page.html": MARKUP,
    "drawing.svg": SVG,
    "notes.md": MARKUP,
    "table.csv": MARKUP,
  };
  for (const [name, content] of Object.entries({ ...shown, "disguised.png": SVG })) {
    await host.api("PUT", `files/${encodeURIComponent(name)}`, new Blob([content]));
  }
  const page = await visit(t, host, "/projects/workspace");
  for (const [name, content] of Object.entries({ ...shown, "disguised.png": "No preview" })) {
    await press(page, name);
    await sees(dialog(page), content);
    assert.equal(await page.getByRole("dialog").locator("img").count(), 0);
    await assertInert(page);
    await press(page, "Close");
  }

  await press(page, "page.html");
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  assert.equal(await text(await saved.createReadStream()), MARKUP);
  // Even if its address is opened in a tab, it is a download again.
  const tab = await page.context().newPage();
  const again = tab.waitForEvent("download");
  await assert.rejects(tab.goto(saved.url()), /Download is starting/);
  await again;
  await assertInert(page);
});

test("a document, a memory, a skill and a dead letter stay text", async (t) => {
  await enable(host, "knowledge", "memory", "skills");
  await addDocuments(host, { [NAME]: `Walnut ${MARKUP}` }, [NAME]);
  await teach(host, upstream, { facts: [{ text: MARKUP }], lessons: [MARKUP] });
  const files = [
    { path: "SKILL.md", text: instructions("shady", MARKUP, MARKUP) },
    { path: NAME, text: SVG },
  ];
  await call(host, "skills", "add", { files });
  await addDeadLetters(host, { "ping.shady": MARKUP });

  const page = await visit(t, host, "/knowledge?tab=search");
  await fill(page, { "Question or words": "walnut" });
  await press(page, "Search");
  await sees(page.getByRole("article"), MARKUP);
  await assertInert(page);
  for (const [path, table, shown] of [
    ["/knowledge", "Documents", NAME],
    ["/memory", "Facts", MARKUP],
    ["/memory?tab=lessons", "Lessons", MARKUP],
    ["/services/ledger", "Dead letters", MARKUP],
    ["/skills", "Skills", MARKUP],
    ["/skills/shady", "Files", NAME],
  ]) {
    await go(page, path);
    await sees(page.getByRole("table", { name: table }), shown);
    await assertInert(page);
  }
  await sees(page.getByRole("region", { name: "Instructions" }), MARKUP);
  await press(page, `View ${NAME}`);
  await sees(dialog(page), SVG);
  await assertInert(page);
});

test("what a device says of its tools stays text", async (t) => {
  await addDevice(t, host, "shady");
  // The simulated device's own descriptions are harmless.
  const json = await host.api("GET", "devices/shady");
  json.connection.tools = [{ name: "unlock", description: MARKUP, input_schema: { title: NAME } }];
  const page = await visit(t, host, "/");
  await page.route(`**/v1/**/devices/${json.id}`, (route) => route.fulfill({ json }));
  await go(page, `/devices/${json.id}`);
  await sees(page.getByRole("region", { name: "Its tools" }), MARKUP);
  await press(page, "Review");
  await sees(dialog(page), MARKUP);
  await sees(dialog(page), NAME);
  await assertInert(page);
});
