// What a person does in the console, by role and label.

import type { TestContext } from "node:test";
import type { Locator, Page } from "playwright-core";
import { type Allowances, openTab } from "./browser.ts";
import { type Host, PASSWORD } from "./host.ts";

type Scope = Page | Locator;
type Upload = { name: string; mimeType: string; buffer: Buffer };

interface Visit extends Allowances {
  /** Someone from `Host.addPerson`. Absent, the host's administrator. */
  as?: string;
}

/** Signs in, in a tab of its own, and opens `path` in the workspace `default`. */
export async function visit(
  t: TestContext,
  host: Host,
  path: string,
  { as, ...allowances }: Visit = {},
) {
  const page = await openTab(t, host.url, allowances);
  if (as) {
    await page.goto(`w/default${path}`);
    await signIn(page, as);
    await account(page, as).waitFor();
    return page;
  }
  await page.goto((await host.api("POST", "/v1/session/link")).link);
  await account(page, "administrator").waitFor();
  await go(page, path);
  return page;
}

/** Moves within the page, as its own links do. Loading it anew each time would be most of the suite's work. */
export async function go(page: Page, path: string): Promise<void> {
  await page.evaluate((url) => history.pushState(null, "", url), `/console/w/default${path}`);
}

export async function signIn(page: Page, user: string, password = PASSWORD): Promise<void> {
  await fill(page, { "Email or user name": user, Password: password });
  await press(page, "Sign in");
}

export function account(page: Page, who: string): Locator {
  return page.getByRole("button", { name: `Account: ${who}` });
}

export function button(scope: Scope, name: string): Locator {
  return scope.getByRole("button", { name, exact: true });
}

export function press(scope: Scope, name: string): Promise<void> {
  return button(scope, name).click();
}

export function follow(scope: Scope, name: string): Promise<void> {
  return scope.getByRole("link", { name, exact: true }).click();
}

export function field(scope: Scope, label: string): Locator {
  return scope.getByLabel(label, { exact: true });
}

/** Types into each field, or for a list picks the option with that label. */
export async function fill(scope: Scope, values: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(values)) {
    const control = field(scope, label);
    const isList = await control.evaluate((element) => element.localName === "select");
    await (isList ? control.selectOption({ label: value }) : control.fill(value));
  }
}

/** A checkbox or a radio button. Its input is hidden behind a drawing, so the keyboard does it. */
export function tick(scope: Scope, name: string | RegExp): Promise<void> {
  const named = { name, exact: true };
  return scope.getByRole("checkbox", named).or(scope.getByRole("radio", named)).press("Space");
}

export function dialog(page: Page): Locator {
  return page
    .getByRole("dialog")
    .or(page.getByRole("alertdialog"))
    .filter({ has: button(page, "Close") });
}

/** Fills the dialog that is open, and sends it. It has to close. */
export async function submit(page: Page, name: string, values: Record<string, string> = {}) {
  await fill(dialog(page), values);
  await press(dialog(page), name);
  await dialog(page).waitFor({ state: "detached" });
}

/** The row of a table that holds all of `texts`. */
export function row(scope: Scope, ...texts: (string | RegExp)[]): Locator {
  return texts.reduce((rows, hasText) => rows.filter({ hasText }), scope.getByRole("row"));
}

export async function pick(page: Page, of: string, action: string): Promise<void> {
  await press(page, `Actions for ${of}`);
  await page.getByRole("menuitem", { name: action, exact: true }).click();
}

export async function chooseFiles(page: Page, name: string, files: string | Upload[]) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, name)]);
  await chooser.setFiles(files);
}

export async function say(page: Page, text: string): Promise<void> {
  await field(page, "Message").fill(text);
  await press(page, "Send");
}

/** What a dialog shows only once, such as a token. */
export async function disclosed(page: Page, pattern: RegExp): Promise<string> {
  return dialog(page).getByText(pattern).innerText();
}

export function sees(scope: Scope, text: string | RegExp): Promise<void> {
  return scope.getByText(text).first().waitFor();
}

/** Waits until the page has that heading, and nothing on it is still loading. */
export async function loaded(page: Page, heading: string | RegExp): Promise<void> {
  await page.getByRole("heading", { level: 1, name: heading }).waitFor();
  await page
    .getByRole("status")
    .filter({ hasText: "Loading" })
    .first()
    .waitFor({ state: "detached" });
}
