import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { connectTo, inPage, openPage } from "./harness/browser.ts";
import { Host } from "./harness/host.ts";
import { Models } from "./harness/models.ts";
import { until } from "./harness/settings.ts";

const host = await Host.start();
const models = await Models.start();
await host.addAgent("helper", models.url);

/** With a new key that cannot be exported. Gives its welcome. */
function connectDevice(page: Page, transport: string, joining: object) {
  return page.evaluate(
    async ({ url, transport, joining }) => {
      const { publicKey, privateKey } = await crypto.subtle.generateKey("Ed25519", false, ["sign"]);
      const device = {
        key: await crypto.subtle.exportKey("raw", publicKey),
        sign: (text) => crypto.subtle.sign("Ed25519", privateKey, text),
        onCode: (code) => seen.codes.push(code),
        ...joining,
      };
      await connect({ url }, { transport, device });
      return peer.welcome;
    },
    { url: host.url, transport, joining },
  );
}

for (const transport of ["webrtc", "websocket"]) {
  test(`${transport}: a device pairs by a code, talks to its agent, and is blocked`, async (t) => {
    const page = await openPage(t);
    const welcomed = connectDevice(page, transport, { name: transport });
    await inPage(page, () => seen.codes.length > 0);
    const [code] = await page.evaluate(() => seen.codes);
    const { id } = await host.api("POST", `pairings/${code}`, { agent: "helper" });
    assert.deepEqual(await welcomed, { who: `device:${id}`, name: transport, agent: "helper" });

    const status = await page.evaluate(async () => {
      const thread = await peer.workspace.agent("helper").start();
      for await (const event of thread.chat("Hello")) {
        if (event.type === "run_ended") return event.run.status;
      }
    });
    assert.equal(status, "completed");

    await host.api("PATCH", `devices/${id}`, { blocked: true });
    const [ended, later] = await page.evaluate(async () => [
      (await peer.closed).message,
      await peer.workspace.agents().catch((error) => error.message),
    ]);
    assert.match(ended, /blocked/);
    assert.equal(later, ended);
  });
}

test("a device joins by a registration token, and shows no code", async (t) => {
  const page = await openPage(t);
  const { token } = await host.api("POST", "registrations", { agent: "helper" });
  const { name } = await connectDevice(page, "webrtc", { registration: token, name: "lamp" });
  assert.deepEqual([name, await page.evaluate(() => seen.codes)], ["lamp", []]);
});

test("a wrong token is refused, and a function is asked for another", async (t) => {
  const page = await openPage(t);
  await assert.rejects(connectTo(page, { url: host.url, token: "wrong" }), /TenonError.*token/);
  const who = await page.evaluate(
    async ([url, ...tokens]) => {
      await connect({ url, token: () => tokens.shift() });
      return peer.welcome.who;
    },
    [host.url, "wrong", host.token],
  );
  assert.equal(who, "administrator");
});

test("closing a peer ends its streams, and takes its tools away", async (t) => {
  const page = await openPage(t);
  await connectTo(page, host);
  const outcome = await page.evaluate(async () => {
    await peer.declare([{ name: "nod", description: "Nods.", run: () => "yes" }]);
    const thread = await peer.workspace.agent("helper").start();
    const onConnection = (connection) => connection === "open" && peer.close();
    const following = Array.fromAsync(thread.events({ onConnection }));
    return [await following.catch((error) => error.name), await peer.closed];
  });
  assert.deepEqual(outcome, ["ClosedError", undefined]);
  await until("its tool has gone", async () =>
    (await host.api("GET", "tools")).tools.every(({ name }) => name !== "page_nod"),
  );
});
