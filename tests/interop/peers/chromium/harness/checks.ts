// What a connected page has to be able to do, whatever lies between it and the host.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { inPage } from "./browser.ts";
import type { Host } from "./host.ts";
import { ANSWER, QUESTION } from "./models.ts";
import { until } from "./settings.ts";
import { padded, type Sound, secondsOf, tone } from "./sound.ts";

/** The quiet before a question, in which the voice has to start. */
export const LEAD_IN_S = 3;
export const SPOKEN_QUESTION = padded(tone(QUESTION.pitch, QUESTION.seconds), LEAD_IN_S);

/** Each reply has to be that of its own call. There are more callers than the host has room for. */
export async function checkCalls(page: Page, count: number): Promise<void> {
  const checked = await page.evaluate(async (count) => {
    let [next, checked] = [0, 0];
    const caller = async () => {
      while (next < count) {
        const unix = next++;
        const time = new Date(unix * 1000).toISOString();
        const { result } = await peer.workspace.tools.call("time_convert", { time, to: "UTC" });
        if (result.unix !== unix) throw new Error(`${unix} has got ${JSON.stringify(result)}`);
        checked++;
      }
    };
    await Promise.all(Array.from({ length: 100 }, caller));
    return checked;
  }, count);
  assert.equal(checked, count);
}

/** Random bytes go up and come down, and HTTP has the same. */
export async function checkFile(page: Page, host: Host, size: number): Promise<void> {
  const [sent, received] = await page.evaluate(async (size) => {
    const pieces = Array.from({ length: Math.ceil(size / 65_536) }, () =>
      crypto.getRandomValues(new Uint8Array(65_536)),
    );
    const file = new Blob(pieces).slice(0, size);
    await peer.workspace.files.put("large.bin", file);
    const copy = await peer.workspace.files.get("large.bin");
    const digest = async (source: Blob | Response) => [
      ...new Uint8Array(await crypto.subtle.digest("SHA-256", await source.arrayBuffer())),
    ];
    return [await digest(file), await digest(copy)];
  }, size);
  assert.deepEqual(received, sent);
  const headers = { authorization: `Bearer ${host.token}` };
  const kept = await fetch(`${host.url}/v1/workspaces/default/files/large.bin`, { headers });
  const digest = await crypto.subtle.digest("SHA-256", await kept.arrayBuffer());
  assert.deepEqual([...new Uint8Array(digest)], sent);
}

/** Talks with the microphone that the page was opened with, for one turn. Gives the thread. */
export async function askAloud(page: Page, agent: string): Promise<string> {
  const thread = await page.evaluate(async (agent) => {
    // These would take a steady tone for noise.
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    const microphone = await navigator.mediaDevices.getUserMedia({ audio });
    return talk({ microphone, agent, detect: true });
  }, agent);
  await inPage(page, () => seen.states.includes("speaking") && voice.state === "idle");
  return thread;
}

export async function played(page: Page): Promise<Sound> {
  // Playwright is slow to carry a long array.
  return JSON.parse(await page.evaluate(() => JSON.stringify(recording)));
}

/** Waits until the page has played over half of a sentence. Loss and load may take the rest. */
export function hears(page: Page, { text, pitch, seconds }: typeof ANSWER): Promise<void> {
  return until(
    `it plays "${text}"`,
    async () => secondsOf(pitch, await played(page)) > seconds / 2,
  );
}

/** For a page that was opened with `SPOKEN_QUESTION`. */
export async function checkVoice(page: Page, host: Host): Promise<void> {
  const thread = await askAloud(page, "helper");
  await hears(page, ANSWER);
  const { captions, states } = await page.evaluate(() => seen);
  assert.deepEqual(captions, [
    { role: "user", text: QUESTION.text },
    { role: "assistant", text: ANSWER.text },
  ]);
  assert.deepEqual(states.slice(-4), ["hearing", "thinking", "speaking", "idle"]);
  assert.deepEqual(await host.transcript(thread), [QUESTION.text, ANSWER.text]);
}
