import assert from "node:assert/strict";
import { test } from "node:test";
import { openTab } from "./harness/browser.ts";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import { CLIENT_ID, startIssuer } from "./harness/issuer.ts";
import { account, field, fill, loaded, press, sees, signIn, visit } from "./harness/person.ts";

const issuer = await startIssuer();
const host = await Host.start(`--oidc-issuer=${issuer}`, `--oidc-client-id=${CLIENT_ID}`);
await host.addPerson("ada@example.com", "member");

test("the first start's link signs in, and only once", async (t) => {
  const first = await openTab(t, host.url);
  await first.goto(host.firstLink);
  await account(first, "administrator").waitFor();
  assert.equal(new URL(first.url()).hash, "");

  const second = await openTab(t, host.url, { statuses: [401] });
  await second.goto(host.firstLink);
  await second.getByRole("alert").waitFor();
  await field(second, "Password").waitFor();
  assert.deepEqual(await second.context().cookies(), []);
});

test("a password signs in, and leads to the page that was asked for", async (t) => {
  const page = await openTab(t, host.url, { statuses: [401] });
  await page.goto("w/default/tokens");
  await signIn(page, "ada@example.com", "not her password");
  await page.getByRole("alert").waitFor();
  await inspect(page, "sign-in");

  await signIn(page, "ada@example.com");
  await loaded(page, "Tokens");
  await page.reload();
  await account(page, "ada@example.com").waitFor();
});

test("the cookie is hidden from scripts and other sites, and is no use alone", async (t) => {
  // The home page's reads may reach the host after the session has ended.
  const page = await visit(t, host, "/", { as: "ada@example.com", statuses: [401] });
  const [cookie, ...others] = await page.context().cookies();
  assert.deepEqual([cookie.httpOnly, cookie.sameSite, others], [true, "Strict", []]);
  assert.equal(await page.evaluate(() => document.cookie), "");

  const key = await page.evaluate(() => localStorage.getItem("tenon.session") ?? "");
  const halves = [{ cookie: `${cookie.name}=${cookie.value}` }, { "tenon-session": key }];
  const status = async (...sent: object[]) =>
    (await fetch(`${host.url}/v1/me`, { headers: Object.assign({}, ...sent) })).status;
  assert.deepEqual(
    [await status(halves[0]), await status(halves[1]), await status(...halves)],
    [401, 401, 200],
  );

  await account(page, "ada@example.com").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await loaded(page, "Sign in");
  assert.equal(await status(...halves), 401);
});

test("a person who is disabled is put out at their next step", async (t) => {
  await host.addPerson("bob", "member");
  const page = await visit(t, host, "/tokens", { as: "bob", statuses: [401] });
  await loaded(page, "Tokens");
  await host.api("PATCH", "/v1/users/bob", { disabled: true });
  await page.reload();
  await loaded(page, "Sign in");
});

test("the OIDC issuer signs a person in, with the role of their group", async (t) => {
  await host.api("PUT", "members/group:engineering", { role: "admin" });
  const page = await openTab(t, host.url, { alsoVisits: issuer });
  await page.goto("w/default/members");
  await press(page, "Continue with single sign-on");
  await fill(page, { Account: "grace" });
  await press(page, "Continue");
  await loaded(page, "Members");
  await sees(account(page, "oidc:grace"), "admin");
});

test("an issuer's answer that this tab did not ask for is refused", async (t) => {
  const page = await openTab(t, host.url);
  await page.goto("sign-in?code=made-up&state=made-up");
  await page.getByRole("alert").waitFor();
  assert.deepEqual(await page.context().cookies(), []);
});
