import assert from "node:assert/strict";
import { test } from "node:test";
import { connectTo, inPage, openPage } from "./harness/browser.ts";
import { checkCalls, checkFile, checkVoice, SPOKEN_QUESTION } from "./harness/checks.ts";
import { Host } from "./harness/host.ts";
import { ANSWER, Models, QUESTION } from "./harness/models.ts";
import { Relay } from "./harness/relay.ts";
import { until } from "./harness/settings.ts";

const relay = await Relay.start();
const host = await Host.start(`--public-address=${relay.address}`);
relay.target = host.port;
const models = await Models.start();
await host.addAgent("helper", models.url);

test("calls, a file and a voice outlast the loss of 5% of packets both ways", async (t) => {
  relay.behave({ loss: 0.05, tcp: false });
  const page = await openPage(t, SPOKEN_QUESTION);
  await connectTo(page, host, { transport: "webrtc" });
  await checkCalls(page, 1000);
  await checkFile(page, host, 2_000_000);
  await checkVoice(page, host);
  assert.deepEqual(await page.evaluate(() => seen.connections), ["connecting", "open"]);
  t.diagnostic(JSON.stringify(relay.packets));
  for (const { passed, lost } of Object.values(relay.packets)) {
    assert(passed > 1000 && lost / (passed + lost) > 0.03);
  }
});

test("with UDP blocked, WebRTC goes by TCP", async (t) => {
  relay.behave({ loss: 1, tcp: true });
  const page = await openPage(t, SPOKEN_QUESTION);
  await connectTo(page, host, { transport: "webrtc" });
  await checkCalls(page, 300);
  await checkFile(page, host, 5_000_000);
  await checkVoice(page, host);
  assert(relay.tcpBytes > 5_000_000);
});

test("where WebRTC gets nowhere, the client falls back to a WebSocket", async (t) => {
  relay.behave({ loss: 1, tcp: false });
  const page = await openPage(t, SPOKEN_QUESTION);
  assert.equal(await connectTo(page, host), "websocket");
  assert(relay.packets.toHost.lost > 0);
  await checkCalls(page, 100);
  await checkVoice(page, host);
});

test("after a silent loss, a stream resumes and the tools are declared again", async (t) => {
  relay.behave({ loss: 0, tcp: false });
  const page = await openPage(t);
  await connectTo(page, host, { transport: "webrtc", patience: 6 });
  const outage = Promise.withResolvers<void>();
  models.reply("Before, ", outage.promise, "and meanwhile.");
  const thread = await page.evaluate(async () => {
    await peer.declare([{ name: "nod", description: "Nods.", run: () => "yes" }]);
    const thread = await peer.workspace.agent("helper").start();
    void (async () => {
      for await (const event of thread.chat("Go on.")) seen.events.push(event);
    })();
    return thread.id;
  });
  await inPage(page, () => seen.events.some(({ type }) => type === "delta"));

  relay.behave({ loss: 1, tcp: false });
  outage.resolve();
  await until("the run has ended", async () => (await host.transcript(thread)).length === 2);
  await inPage(page, () => seen.connections.includes("reconnecting"));
  relay.behave({ loss: 0, tcp: false });
  await inPage(page, () => seen.events.at(-1).type === "run_ended");

  const { events, connections } = await page.evaluate(() => seen);
  assert.deepEqual(connections, ["connecting", "open", "reconnecting", "open"]);
  const deltas = events.filter(({ type }) => type === "delta").map(({ text }) => text);
  assert.equal(deltas.join(""), "Before, and meanwhile.");
  const ids = events.flatMap(({ id }) => id ?? []);
  assert.deepEqual(
    ids,
    ids.map((_, index) => ids[0] + index),
  );
  assert.equal((await host.api("POST", "tools/page_nod", {})).result, "yes");
});

test("a voice goes on in its thread after the host has restarted", async (t) => {
  relay.behave({ loss: 0, tcp: false });
  const page = await openPage(t);
  await connectTo(page, host);
  const thread = await page.evaluate(() =>
    talk({ microphone: hummer(), agent: "helper", detect: true }),
  );
  await host.restart();
  await inPage(page, () => seen.connections.length > 3 && voice.player.srcObject !== null);
  await page.evaluate(({ pitch, seconds }) => void hum(pitch, seconds), QUESTION);
  await inPage(page, () => seen.states.includes("speaking") && voice.player.currentTime > 0);
  assert.deepEqual(await host.transcript(thread), [QUESTION.text, ANSWER.text]);
});
