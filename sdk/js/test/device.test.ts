import assert from "node:assert/strict";
import { createPrivateKey, sign } from "node:crypto";
import { test } from "node:test";
import { introduce, webRtcBinding } from "../src/peer/device.ts";
import { unhex, vectors } from "./vectors.ts";

const PKCS8_START = "302e020100300506032b657004220420";

const { seed, key, workspace, nonce, signature } = vectors.signature;
const der = Buffer.from(PKCS8_START + seed, "hex");
const secret = createPrivateKey({ key: der, format: "der", type: "pkcs8" });
const device = { key: unhex(key), sign: (text: Uint8Array) => sign(null, text, secret) };

async function hello(binding: string): Promise<unknown> {
  return JSON.parse(JSON.stringify(await introduce(device, [workspace, nonce, binding])));
}

test("a device signs as the vectors do, on a WebSocket", async () => {
  assert.deepEqual(await hello("websocket"), { key, signature, pair: false });
});

test("a device signs as the vectors do, on WebRTC", async () => {
  const { offer, answer, signature } = vectors.webrtc_signature;
  const binding = await webRtcBinding(offer, answer);
  assert.deepEqual(await hello(binding), { key, signature, pair: false });
});
