import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { chromium, type Page } from "playwright-core";
import { setting, until } from "./settings.ts";
import { SITE } from "./site.ts";
import { type Sound, toWav } from "./sound.ts";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  // Whatever the browser itself asks for, no name leads beyond loopback.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--allow-loopback-in-peer-connection",
  "--disable-features=WebRtcHideLocalIpsWithMdns",
  "--use-fake-device-for-media-stream",
  "--use-fake-ui-for-media-stream",
  "--autoplay-policy=no-user-gesture-required",
];

/**
 * A browser for one test, which fails if the page throws. Its microphone says `spoken` once, from
 * when it is opened.
 */
export async function openPage(t: TestContext, spoken?: Sound): Promise<Page> {
  const args = [...FLAGS];
  if (spoken) {
    const folder = await mkdtemp(join(tmpdir(), "tenon-microphone-"));
    t.after(() => rm(folder, { recursive: true }));
    await writeFile(join(folder, "spoken.wav"), toWav(spoken));
    args.push(`--use-file-for-fake-audio-capture=${join(folder, "spoken.wav")}%noloop`);
  }
  const browser = await chromium.launch({ executablePath: setting("CHROMIUM"), args });
  const thrown: string[] = [];
  t.after(async () => {
    await browser.close();
    assert.deepEqual(thrown, []);
  });
  const page = await browser.newPage();
  page.on("pageerror", (error) => thrown.push(String(error.stack)));
  await page.goto(SITE);
  return page;
}

/** Makes the page's `peer`, and gives its transport. */
export function connectTo(
  page: Page,
  { url, token }: { url: string; token: string },
  options = {},
) {
  return page.evaluate(
    async ([client, options]): Promise<string> => {
      await connect(client, options);
      return peer.transport;
    },
    [{ url, token }, options] as const,
  );
}

/** Waits until a script in the page says so. Playwright's own way needs `eval`, which is forbidden. */
export function inPage(page: Page, isSo: () => boolean | Promise<boolean>): Promise<void> {
  return until(String(isSo), () => page.evaluate(isSo));
}
