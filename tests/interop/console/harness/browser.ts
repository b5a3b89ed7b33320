// Chromium, watched for all that no page of the console may do.

import assert from "node:assert/strict";
import { after, type TestContext } from "node:test";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { PATIENCE_MS, setting } from "./settings.ts";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  // Whatever a page or the browser itself asks for, nothing leaves loopback.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** Call it at the top of a file: one browser serves all of that file's tests. */
export function addFlags(...flags: string[]): void {
  FLAGS.push(...flags);
}

export interface Allowances extends BrowserContextOptions {
  /**
   * The statuses of the failures that the test provokes, which Chromium logs as errors. To end a
   * session or remove what a page reads is to provoke one, since a read may be on its way.
   */
  statuses?: number[];
  /** Another origin that the test goes to on purpose. */
  alsoVisits?: string;
}

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

/**
 * A tab with no cookies or storage. The test fails at its end if a page has broken the content
 * security policy, logged an error, thrown one, opened a dialog or asked another origin than `origin`.
 */
export async function openTab(
  t: TestContext,
  origin: string,
  { statuses = [], alsoVisits, ...options }: Allowances = {},
): Promise<Page> {
  browser ??= chromium.launch({ executablePath: setting("CHROMIUM"), args: FLAGS });
  const context = await (await browser).newContext({
    baseURL: `${origin}/console/`,
    viewport: { width: 1280, height: 800 },
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);

  const faults: string[] = [];
  context.on("console", (message) => {
    const status = message.text().match(/^Failed to load resource: .* status of (\d+)/)?.[1];
    if (message.type() !== "error" || statuses.includes(Number(status))) return;
    faults.push(`logged: ${message.text()} (${message.location().url})`);
  });
  context.on("weberror", (thrown) => faults.push(`threw: ${thrown.error().stack}`));
  context.on("dialog", (dialog) => {
    faults.push(`opened a dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  context.on("request", (request) => {
    const url = new URL(request.url());
    const isAllowed = url.protocol === "data:" || [origin, alsoVisits].includes(url.origin);
    if (!isAllowed) faults.push(`asked for ${url}`);
  });
  await context.addInitScript(() =>
    addEventListener("securitypolicyviolation", ({ violatedDirective, blockedURI, sourceFile }) =>
      console.error(`${sourceFile} broke ${violatedDirective} with ${blockedURI}`),
    ),
  );

  t.after(async () => {
    // A test that has failed shows no second error, and these are the likely cause of the first.
    for (const fault of faults) t.diagnostic(fault);
    await context.close();
    if (faults.length > 0) assert.fail(faults.join("\n"));
  });
  return context.newPage();
}
