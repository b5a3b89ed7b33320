import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import {
  button,
  chooseFiles,
  fill,
  follow,
  loaded,
  press,
  say,
  sees,
  visit,
} from "./harness/person.ts";
import { pngFile, textFile } from "./harness/samples.ts";
import { UNSCRIPTED, Upstream } from "./harness/upstream.ts";

const upstream = await Upstream.start();
const host = await Host.start();
await host.addHelper(upstream.url);
await host.api("PUT", "policy/files_write", { policy: "ask" });

const replies = (page: Page) => page.getByRole("article", { name: "Agent" });
const messages = (page: Page) => page.getByRole("region", { name: "Messages" });
const lastAsked = () => JSON.stringify(upstream.requests.at(-1)?.messages);
const write = (path: string) => ({ tool: "files_write", arguments: { path, content: "milk" } });

test("a call waits for its approval, and runs once it is given", async (t) => {
  const page = await visit(t, host, "/chat");
  upstream.reply("I will write that down.", write("list.txt"));
  upstream.reply("It is **saved**:\n\n```python\nprint('milk')\n```");
  await say(page, "Remember the milk");
  await sees(messages(page), "Allow files_write to run?");
  await sees(messages(page), '"list.txt"');
  assert.equal((await host.fetch("GET", "files/list.txt?project=personal")).status, 404);
  await inspect(page, "chat-approval");

  await press(page, "Approve");
  await sees(replies(page).locator("strong"), "saved");
  assert.equal((await host.api("GET", "files?project=personal")).entries[0].name, "list.txt");
  await replies(page)
    .getByRole("button", { name: /files_write/ })
    .click();
  await sees(replies(page), "Approved by administrator");
  await inspect(page, "chat");
});

test("a call that is denied does not run, and the model is told", async (t) => {
  const page = await visit(t, host, "/chat");
  upstream.reply(write("denied.txt"));
  await say(page, "Write something else");
  await press(page, "Deny");
  await sees(replies(page), UNSCRIPTED);
  assert.match(lastAsked(), /denied/i);
  assert.equal((await host.fetch("GET", "files/denied.txt?project=personal")).status, 404);
});

test("attachments reach the model, and stay in the thread", async (t) => {
  const page = await visit(t, host, "/chat");
  const picture = pngFile("square.png", 40);
  await chooseFiles(page, "Attach", [textFile("notes.txt", "Oak, not pine"), picture]);
  await say(page, "Which wood?");
  await sees(replies(page), UNSCRIPTED);
  assert(lastAsked().includes("Oak, not pine"));
  assert(lastAsked().includes(picture.buffer.toString("base64")));

  await page.reload();
  await messages(page).getByRole("img", { name: "square.png" }).waitFor();
  await messages(page)
    .getByRole("button", { name: /notes\.txt/ })
    .waitFor();
});

test("stop ends the request to the model, and keeps what has come", async (t) => {
  const page = await visit(t, host, "/chat");
  upstream.reply("Once upon a time", new Promise(() => {}));
  await say(page, "Tell an endless story");
  await sees(messages(page), "Once upon a time");
  await press(page, "Stop");
  await upstream.requests.at(-1)?.closed;
  await button(page, "Stop").waitFor({ state: "detached" });
  await sees(replies(page), "Once upon a time");

  await say(page, "Something shorter");
  await sees(replies(page), UNSCRIPTED);
});

test("a reload in mid-stream loses nothing and repeats nothing", async (t) => {
  const page = await visit(t, host, "/chat");
  const [reloaded, seen] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const asked = upstream.requests.length;
  upstream.reply("One, ", "two, ", reloaded.promise, "three, ", seen.promise, "four.");
  await say(page, "Count");
  await sees(messages(page), /^One, two,$/);

  await page.reload();
  await sees(messages(page), /^One, two,$/);
  reloaded.resolve();
  await sees(messages(page), /^One, two, three,$/);
  seen.resolve();
  await sees(replies(page), /^One, two, three, four\.$/);
  assert.equal(await messages(page).getByText("One, two").count(), 1);
  assert.equal(upstream.requests.length, asked + 1);
});

test("an agent is made, edited, compared with its last version, and used", async (t) => {
  const page = await visit(t, host, "/agents/new");
  await fill(page, { Name: "poet", Instructions: "Answer in prose." });
  await press(page, "Create agent");
  await loaded(page, /^poet$/);
  await follow(page, "Edit");
  await fill(page, { Instructions: "Answer in rhyme." });
  await press(page, "Save");
  await page.getByRole("tab", { name: "Versions" }).click();
  await sees(page.getByRole("deletion"), "prose");
  await sees(page.getByRole("insertion"), "rhyme");
  await inspect(page, "agent-versions");

  const asked = upstream.requests.length;
  await follow(page.getByRole("main"), "Chat");
  await say(page, "Hello");
  await sees(replies(page), UNSCRIPTED);
  assert.match(JSON.stringify(upstream.requests[asked].messages[0]), /Answer in rhyme/);
});
