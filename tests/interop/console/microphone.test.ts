import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import type { Page } from "playwright-core";
import { addFlags, openTab } from "./harness/browser.ts";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import { button, fill, go, press, sees, signIn, tick, visit } from "./harness/person.ts";
import { recordUtterance, serveSpeech, TRANSCRIPT } from "./harness/speech.ts";
import { until } from "./harness/until.ts";
import { UNSCRIPTED, Upstream } from "./harness/upstream.ts";

/** It leads to loopback, which a browser does not know when it decides what is secure. */
const PLAIN_NAME = "tenon.test";

addFlags(
  "--use-fake-device-for-media-stream",
  `--use-file-for-fake-audio-capture=${await recordUtterance()}`,
  "--deny-permission-prompts",
  "--allow-loopback-in-peer-connection",
  "--disable-features=WebRtcHideLocalIpsWithMdns",
  `--host-resolver-rules=MAP ${PLAIN_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
);

const host = await Host.start("--host-name", PLAIN_NAME);
const upstream = await Upstream.start();
await host.addHelper(upstream.url);
await host.addPerson("mia", "member");
const base_url = await serveSpeech();
await host.api("PUT", "models/speech", { provider: "openai", model: "speech", base_url });
const voice = { transcriber: "speech", speaker: "speech" };
await host.api("POST", "agents", { name: "joiner", model: "scripted", titles: false, voice });

const panel = (page: Page) => page.getByRole("region", { name: "Voice" });
const is = (page: Page, hasText: string) =>
  panel(page).getByRole("status").filter({ hasText }).waitFor();

declare global {
  var microphones: MediaStreamTrack[];
  var player: HTMLMediaElement;
}

/** With the microphone allowed. It notes the tracks and the player, which are not in the document. */
async function visitAloud(t: TestContext, path: string): Promise<Page> {
  const page = await visit(t, host, path, { permissions: ["microphone"] });
  await page.evaluate(() => {
    const [{ clone }, { play }] = [MediaStreamTrack.prototype, HTMLMediaElement.prototype];
    globalThis.microphones = [];
    MediaStreamTrack.prototype.clone = function () {
      const copy = clone.call(this);
      microphones.push(this, copy);
      return copy;
    };
    HTMLMediaElement.prototype.play = function () {
      globalThis.player = this;
      return play.call(this);
    };
  });
  return page;
}

function playsSound(page: Page): Promise<void> {
  return until("the page plays a sound", () =>
    page.evaluate(async () => {
      const context = new AudioContext();
      const [meter, samples] = [context.createAnalyser(), new Float32Array(2048)];
      context.createMediaStreamSource(player.srcObject as MediaStream).connect(meter);
      await new Promise((done) => setTimeout(done, 300));
      meter.getFloatTimeDomainData(samples);
      await context.close();
      return !player.paused && samples.some((sample) => sample > 0.05);
    }),
  );
}

function closesMicrophone(page: Page): Promise<void> {
  return until("the microphone is closed", () =>
    page.evaluate(() => microphones[0] && microphones.every((it) => it.readyState === "ended")),
  );
}

async function eventsOf(thread: string): Promise<string[]> {
  const { events } = await host.api("GET", `threads/${thread}/export`);
  return events.map(({ type }: { type: string }) => type);
}

test("talking begins a thread, is answered aloud, and cuts in on the answer", async (t) => {
  const page = await visitAloud(t, "/chat?agent=joiner");
  await press(page, "Talk");
  await sees(panel(page), TRANSCRIPT);
  await sees(panel(page), UNSCRIPTED);
  await playsSound(page);
  await sees(page.getByRole("region", { name: "Messages" }), TRANSCRIPT);
  const thread = page.url().split("/").at(-1) ?? "";
  await until("the next utterance has cut in", async () =>
    (await eventsOf(thread)).includes("heard"),
  );

  await press(page, "Hang up");
  await panel(page).waitFor({ state: "detached" });
  await closesMicrophone(page);
});

test("with no WebRTC, a key is held to talk in the open thread, and leaving ends it", async (t) => {
  const { id } = await host.api("POST", "threads", { agent: "joiner" });
  const page = await visitAloud(t, `/chat/${id}`);
  await page.evaluate(() => Reflect.deleteProperty(window, "RTCPeerConnection"));
  await button(page, "Talk").press("Enter");
  await tick(page, "Push to talk");
  await is(page, "Ready");
  await button(page, "Hold to talk").focus();
  await page.keyboard.down("Space");
  await is(page, "Hearing you");
  await page.keyboard.up("Space");
  await is(page, "Speaking");
  await playsSound(page);
  await inspect(page, "chat-voice");

  await button(page, "Interrupt").press("Enter");
  await is(page, "Ready");
  await go(page, "/chat");
  await closesMicrophone(page);
});

test("an agent with no voice and a blocked microphone are explained, and leave no thread", async (t) => {
  const page = await visit(t, host, "/chat?agent=helper");
  const before = await host.api("GET", "threads");
  await press(page, "Talk");
  await sees(page.getByRole("alert"), "helper has no voice");
  await fill(page, { Agent: "joiner" });
  await press(page, "Talk");
  await sees(page.getByRole("alert"), "The microphone is blocked");
  await inspect(page, "chat-voice-blocked");
  assert.equal((await host.api("GET", "threads")).threads.length, before.threads.length);
});

test("an address that is not secure is explained", async (t) => {
  const page = await openTab(t, host.url.replace("127.0.0.1", PLAIN_NAME));
  await page.goto("w/default/chat?agent=joiner");
  await signIn(page, "mia");
  await press(page, "Talk");
  await sees(page.getByRole("alert"), "needs a secure address");
});

test("an agent is given a recogniser, keeps it through an edit, and loses it", async (t) => {
  await host.tenon("enable", "voiceprint", "--allow-model=speech", "--config=model=speech");
  const page = await visit(t, host, "/agents");
  const edit = async (values: Record<string, string>) => {
    await go(page, "/agents/joiner/edit");
    await fill(page, values);
    await press(page, "Save");
    await page.waitForURL("**/agents/joiner");
    return (await host.api("GET", "agents/joiner")).definition.voice.recogniser;
  };
  assert.equal(await edit({ Recogniser: "voiceprint" }), "voiceprint");
  assert.equal(await edit({ Language: "en" }), "voiceprint");
  assert(!(await edit({ Recogniser: "None" })));
});
