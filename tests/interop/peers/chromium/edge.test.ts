import assert from "node:assert/strict";
import { test } from "node:test";
import { connectTo, openPage } from "./harness/browser.ts";
import { checkCalls, checkFile, checkVoice, SPOKEN_QUESTION } from "./harness/checks.ts";
import { Host, startEdge } from "./harness/host.ts";
import { Models } from "./harness/models.ts";
import { until } from "./harness/settings.ts";

const edge = await startEdge();
const host = await Host.start(`--edge=${edge.tunnel}`);
await host.addAgent("helper", (await Models.start()).url);
await until("the edge has its host", async () => (await fetch(`${edge.url}/readyz`)).ok);

const throughEdge = { url: edge.url, token: host.token };

test("WebRTC through an edge carries calls, a file and a voice", async (t) => {
  const page = await openPage(t, SPOKEN_QUESTION);
  const answered = page.waitForResponse((it) => it.request().method() === "POST");
  await connectTo(page, throughEdge, { transport: "webrtc" });
  const candidates = (await (await answered).text()).matchAll(/(\d+) typ host/g);
  const ports = new Set(Array.from(candidates, ([, port]) => port));
  assert.deepEqual([...ports], [new URL(edge.url).port]);
  await checkCalls(page, 300);
  await checkFile(page, host, 5_000_000);
  await checkVoice(page, host);
});

test("a WebSocket through an edge carries calls and a file", async (t) => {
  const page = await openPage(t);
  await connectTo(page, throughEdge, { transport: "websocket" });
  await checkCalls(page, 300);
  await checkFile(page, host, 5_000_000);
});
