import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import { CLIENT_ID, startIssuer } from "./harness/issuer.ts";
import {
  dialog,
  field,
  fill,
  pick,
  press,
  row,
  sees,
  submit,
  tick,
  visit,
} from "./harness/person.ts";
import { UNSCRIPTED, Upstream } from "./harness/upstream.ts";

const upstream = await Upstream.start();
const host = await Host.start();
await host.addPerson("ada", "member");

const scripted = { provider: "openai", model: "vendor-2", base_url: upstream.url };
const named = async (kind: string, name: string) =>
  (await host.api("GET", kind))[kind].find((it: { name: string }) => it.name === name);

test("a model is added with a new key, which goes to its host and is never shown", async (t) => {
  const page = await visit(t, host, "/models", { statuses: [400] });
  await press(page, "Add a model");
  await fill(dialog(page), {
    Name: "not a name",
    "Model id": "vendor-1",
    "Base URL": upstream.url,
    "API key": "sk-from-the-form",
    "Input price": "3",
    "Output price": "15",
  });
  await press(page, "Save");
  await sees(page.getByRole("alert"), "not a valid model name");
  assert.equal(await named("secrets", "OPENAI_API_KEY"), undefined);
  await inspect(page, "models-add");

  await submit(page, "Save", { Name: "smart" });
  await row(page, "smart", "OPENAI_API_KEY", "$3.00 / $15.00").waitFor();
  assert.deepEqual((await named("secrets", "OPENAI_API_KEY")).terms.hosts, [
    new URL(upstream.url).origin,
  ]);

  await press(page, "Test smart");
  await press(dialog(page), "Send");
  await sees(dialog(page), UNSCRIPTED);
  await inspect(page, "models-test");
  const { model, authorization } = upstream.requests[0];
  assert.deepEqual([model, authorization], ["vendor-1", "Bearer sk-from-the-form"]);
  assert(!(await page.content()).includes("sk-from-the-form"));
});

test("an edit of a model keeps all that it does not touch", async (t) => {
  await host.api("PUT", "models/spare", scripted);
  const { settings } = await host.api("PUT", "models/tuned", {
    ...scripted,
    context: 64_000,
    retries: 0,
    timeout_ms: 1500,
    prices: { input: 0.075, output: 0, cache_read: 0.01875 },
    defaults: { temperature: 0, reasoning_effort: "low" },
    options: { sampling: "false" },
  });
  const page = await visit(t, host, "/models");
  await pick(page, "tuned", "Edit");
  await submit(page, "Save", { Fallbacks: "spare" });
  assert.deepEqual((await named("models", "tuned")).settings, {
    ...settings,
    fallbacks: ["spare"],
  });

  await pick(page, "tuned", "Remove");
  await submit(page, "Remove");
  assert.equal(await named("models", "tuned"), undefined);
});

test("usage shows what was spent, and a budget that is reached blocks", async (t) => {
  await host.api("PUT", "models/dear", { ...scripted, prices: { input: 1000, output: 5000 } });
  const question = { model: "dear", messages: [{ role: "user", content: "Hello" }] };
  await host.api("POST", "openai/chat/completions", question);
  const page = await visit(t, host, "/usage");
  await row(page, "dear", "$2.00").waitFor();
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "CSV")]);
  assert.match(await text(await saved.createReadStream()), /dear,1,.*,2\b/);

  await press(page, "Add budget");
  await fill(dialog(page), {
    Name: "thrift",
    Limit: "1.5",
    "Applies to": "One model",
    Model: "dear",
  });
  await inspect(page, "usage-add");
  await submit(page, "Save");
  await row(page, "thrift", "Reached", "$2.00 of $1.50").waitFor();
  assert(!(await host.fetch("POST", "openai/chat/completions", question)).ok);
});

test("a decimal comma is refused, and one click saves the corrected number", async (t) => {
  const page = await visit(t, host, "/usage");
  await press(page, "Add budget");
  await fill(dialog(page), { Name: "comma" });
  const limit = field(dialog(page), "Limit");
  await limit.pressSequentially("2,50");
  await limit.press("Enter");
  await sees(page, "is unclear");
  await limit.press("Control+a");
  await limit.pressSequentially("250.50");
  await submit(page, "Save");
  await row(page, "comma", "$250.50").waitFor();
});

test("a secret is set, its name cannot be taken twice, and it is deleted", async (t) => {
  const page = await visit(t, host, "/secrets?add=1");
  const values = { Name: "CRM", Value: "hush-hush-hush", Hosts: "127.0.0.1:1, localhost:1" };
  await submit(page, "Save", { ...values, "Sent as": "One header", Header: "X-Key" });
  const { terms } = await named("secrets", "CRM");
  assert.deepEqual([terms.hosts, terms.header], [["127.0.0.1:1", "localhost:1"], "x-key"]);

  await press(page, "Add secret");
  await fill(dialog(page), values);
  await press(page, "Save");
  await sees(dialog(page), "That name is taken");
  await inspect(page, "secrets-add");
  await press(page, "Cancel");

  await pick(page, "CRM", "Delete");
  await submit(page, "Delete");
  assert.equal(await named("secrets", "CRM"), undefined);
});

test("a member gives their own value of a personal secret, which their requests then carry", async (t) => {
  const admin = await visit(t, host, "/secrets?add=1");
  await tick(admin, "Personal");
  await submit(admin, "Save", { Name: "MINE", Hosts: new URL(upstream.url).host });
  await host.api("PUT", "models/personal", { ...scripted, secret: "MINE" });

  const page = await visit(t, host, "/secrets", { as: "ada" });
  await row(page, "MINE", "Needs your value", "model:personal").waitFor();
  await pick(page, "MINE", "Set my value");
  await submit(page, "Save", { Value: "sk-of-ada-alone" });
  await page.getByRole("link", { name: "Models" }).click();
  await press(page, "Test personal");
  await press(dialog(page), "Send");
  await sees(dialog(page), UNSCRIPTED);
  assert.equal(upstream.requests.at(-1)?.authorization, "Bearer sk-of-ada-alone");
});

test("an OAuth secret is connected in another tab", async (t) => {
  const issuer = await startIssuer();
  const page = await visit(t, host, "/secrets?add=1", { alsoVisits: issuer });
  await fill(dialog(page), {
    Name: "DRIVE",
    Kind: "OAuth, by consent",
    "Authorisation URL": `${issuer}/auth`,
    "Token URL": `${issuer}/token`,
    "Client id": CLIENT_ID,
    Scopes: "openid",
    Hosts: new URL(issuer).host,
  });
  await inspect(page, "secrets-oauth");
  await submit(page, "Save");
  await row(page, "DRIVE", "Not connected").waitFor();

  await pick(page, "DRIVE", "Connect");
  const [tab] = await Promise.all([
    page.context().waitForEvent("page"),
    dialog(page).getByRole("link").click(),
  ]);
  await fill(tab, { Account: "grace" });
  await press(tab, "Continue");
  await sees(tab, "is ready");
  await submit(page, "Done");
  await row(page, "DRIVE", "Not connected").waitFor({ state: "detached" });
  assert.equal((await named("secrets", "DRIVE")).ready, true);
});
