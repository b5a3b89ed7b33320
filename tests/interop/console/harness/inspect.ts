// What every page has to pass: axe in both themes, and the width of a phone.

import assert from "node:assert/strict";
import { join } from "node:path";
import axe from "axe-core";
import type { Page } from "playwright-core";

const PHONE = { width: 375, height: 740 };

/** Checks what `page` shows now, and saves pictures of it if `SCREENSHOTS` names a folder. */
export async function inspect(page: Page, name: string): Promise<void> {
  const faults: string[] = [];
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await settle(page);
    await photograph(page, `${name}-${colorScheme}`);
    faults.push(...(await seriousFindings(page)).map((it) => `${colorScheme}: ${it}`));
  }
  const desktop = page.viewportSize() ?? PHONE;
  await page.setViewportSize(PHONE);
  await settle(page);
  await photograph(page, `${name}-phone`);
  faults.push(...(await page.evaluate(overflows)).map((it) => `phone: ${it} overflows`));
  await page.setViewportSize(desktop);
  if (faults.length > 0) assert.fail(`${name}:\n${faults.join("\n")}`);
}

/** Colours and sizes in mid-transition are nobody's design. */
function settle(page: Page): Promise<void> {
  return page.evaluate(async () => {
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const ends = (it: Animation) => it.effect?.getComputedTiming().endTime !== Infinity;
    await Promise.allSettled(
      document.getAnimations().flatMap((it) => (ends(it) ? it.finished : [])),
    );
  });
}

async function seriousFindings(page: Page): Promise<string[]> {
  // What the debugger evaluates is exempt from the page's content security policy.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  // With `preload` it would fetch the page's style sheets, for rules that do not apply here.
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run({ preload: false, resultTypes: ["violations"] })`,
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

/** Runs in the page. A table or a block of code may scroll sideways, but not what holds it. */
function overflows(): string[] {
  const frames = document.querySelectorAll("html, main, [role=dialog], [role=alertdialog]");
  const sticksOut = (it: Element) =>
    it.scrollWidth > it.clientWidth + 1 || it.getBoundingClientRect().right > innerWidth + 1;
  return [...frames].filter(sticksOut).map((it) => it.role ?? it.localName);
}

async function photograph(page: Page, name: string): Promise<void> {
  const folder = process.env.SCREENSHOTS;
  // Hiding the caret would add a style sheet, which the policy refuses.
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), caret: "initial" });
}
