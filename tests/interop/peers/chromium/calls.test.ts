import assert from "node:assert/strict";
import { test } from "node:test";
import { connectTo, inPage, openPage } from "./harness/browser.ts";
import { checkCalls, checkFile } from "./harness/checks.ts";
import { Host } from "./harness/host.ts";
import { Models } from "./harness/models.ts";

const host = await Host.start();
const models = await Models.start();
await host.addAgent("helper", models.url);

for (const transport of ["webrtc", "websocket"]) {
  test(`${transport}: calls, errors, ranges and notes, none of them by HTTP`, async (t) => {
    const page = await openPage(t);
    assert.equal(await connectTo(page, host, { transport }), transport);
    const requests: string[] = [];
    page.on("request", (request) => requests.push(request.url()));
    await checkCalls(page, 300);
    const outcome = await page.evaluate(async () => {
      const { files, tools } = peer.workspace;
      const codeOf = (error) => error.code ?? error.name;
      await files.put("a b/é.txt", "Oak, 2 m");
      const part = await (await files.get("a b/é.txt", { range: [5] })).text();
      await files.delete("a b", { recursive: true });
      const absent = await tools.call("absent").catch(codeOf);
      const long = await files.get("x".repeat(5000)).catch(codeOf);
      const isSent = peer.note(`PUT files/${peer.transport}.json`, { volts: 3.7 });
      return { who: peer.welcome.who, part, absent, long, isSent, pong: await peer.call("ping") };
    });
    assert.deepEqual(outcome, {
      who: "administrator",
      part: "2 m",
      absent: "not_found",
      long: "too_large",
      isSent: true,
      pong: {},
    });
    await inPage(page, async () =>
      (await peer.workspace.files.list()).some(({ name }) => name === `${peer.transport}.json`),
    );
    assert.deepEqual(await host.api("GET", `files/${transport}.json`), { volts: 3.7 });
    assert.deepEqual(requests, []);
  });

  test(`${transport}: a large file both ways, and downloads that nobody reads`, async (t) => {
    const page = await openPage(t);
    await connectTo(page, host, { transport });
    await checkFile(page, host, 20_000_003);
    // More than may be open at once, so each has to have been cancelled at both ends.
    await page.evaluate(async () => {
      for (let count = 0; count < 70; count++) {
        await (await peer.workspace.files.get("large.bin")).body.cancel();
      }
      await peer.workspace.files.get("large.bin");
    });
    await checkCalls(page, 100);
  });

  test(`${transport}: an agent calls the page's tools`, async (t) => {
    const page = await openPage(t);
    await connectTo(page, host, { transport });
    models.reply({ tool: "page_set_title", arguments: { title: "Oak" } });
    models.reply({ tool: "page_fail", arguments: {} });
    models.reply("It is ", "set.");
    const reply = await page.evaluate(async () => {
      await peer.declare([
        {
          name: "set_title",
          description: "Sets the page's title.",
          inputSchema: { type: "object", properties: { title: { type: "string" } } },
          run({ title }) {
            const was = document.title;
            document.title = title;
            return { was };
          },
        },
        { name: "fail", description: "Fails.", run: () => Promise.reject(new Error("no ink")) },
      ]);
      const thread = await peer.workspace.agent("helper").start();
      let reply = "";
      for await (const event of thread.chat("Name the page.")) {
        if (event.type === "delta") reply += event.text;
      }
      return reply;
    });
    assert.deepEqual([reply, await page.title()], ["It is set.", "Oak"]);
    const [first, second] = models.chats.at(-1)?.filter(({ role }) => role === "tool") ?? [];
    assert.match(first.content, /A peer/);
    assert.match(second.content, /no ink/);
  });
}

test("a tool's long arguments and result pass under credit, and an abort reaches it", async (t) => {
  const page = await openPage(t);
  await connectTo(page, host, { transport: "webrtc" });
  const outcome = await page.evaluate(async () => {
    const caller = new AbortController();
    const stopped = Promise.withResolvers();
    const inputSchema = { type: "object", properties: { text: { type: "string" } } };
    const wait = (_, { signal }) => {
      signal.addEventListener("abort", stopped.resolve);
      caller.abort();
      return stopped.promise;
    };
    await peer.declare([
      { name: "echo", description: "Echoes.", inputSchema, run: ({ text }) => text },
      { name: "wait", description: "Waits.", run: wait },
    ]);
    const text = "é0123456789".repeat(100_000);
    const { result } = await peer.workspace.tools.call("page_echo", { text });
    const error = await peer.workspace.tools.call("page_wait", {}, caller).catch((it) => it);
    await stopped.promise;
    return [result === text, error.name];
  });
  assert.deepEqual(outcome, [true, "AbortError"]);
});

const CALLS = Number(process.env.TENON_PEER_CALLS ?? 100_000);

test(`${CALLS} calls on one WebRTC connection, with every reply checked`, async (t) => {
  const page = await openPage(t);
  await connectTo(page, host, { transport: "webrtc" });
  await checkCalls(page, CALLS);
  assert.deepEqual(await page.evaluate(() => seen.connections), ["connecting", "open"]);
});
