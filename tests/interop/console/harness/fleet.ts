// Devices that call services, which `tenon device simulate` does not.

import assert from "node:assert/strict";
import { generateKeyPairSync, sign } from "node:crypto";
import { on } from "node:events";
import { after } from "node:test";
import type { Host } from "./host.ts";

const [CALL, REPLY, EVENT] = [1, 2, 6];
const LAST = 1;
const HEAD_AT = 8;

function frame(kind: number, id: number, head: string, body: object): Buffer<ArrayBuffer> {
  const start = Buffer.of(kind, LAST, 0, 0, 0, 0, 0, 0);
  start.writeUInt32BE(id, 2);
  start.writeUInt16BE(head.length, 6);
  return Buffer.concat([start, Buffer.from(head + JSON.stringify(body))]);
}

/** Call it at the top of a file. It makes one call at a time, each of one frame both ways. */
export async function connectDevice(host: Host, name: string, owner?: string) {
  const { token } = await host.api("POST", "registrations", { owner });
  const url = `${host.url.replace("http", "ws")}/v1/workspaces/default/peers/websocket`;
  const socket = Object.assign(new WebSocket(url), { binaryType: "arraybuffer" });
  after(() => socket.close());
  const messages = on(socket, "message", { close: ["close"] });
  const receive = async (kind: number, line: string) => {
    const { value } = await messages.next();
    const bytes = Buffer.from(value?.[0].data ?? assert.fail(`${name} has lost its connection`));
    const bodyAt = HEAD_AT + bytes.readUInt16BE(6);
    const [first] = bytes.toString("utf8", HEAD_AT, bodyAt).split("\n");
    assert.deepEqual([bytes[0], first], [kind, line], bytes.toString("utf8", HEAD_AT));
    return JSON.parse(bytes.toString("utf8", bodyAt));
  };

  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const { nonce } = await receive(EVENT, "challenge");
  const proof = Buffer.from(`tenon-device-1\ndefault\n${nonce}\nwebsocket`);
  const hello = {
    key: publicKey.export({ type: "spki", format: "der" }).subarray(-32).toString("hex"),
    signature: sign(null, proof, privateKey).toString("hex"),
    registration: token,
    name,
  };
  socket.send(frame(EVENT, 0, "hello", hello));
  const { who } = await receive(EVENT, "welcome");

  let calls = 0;
  const call = async (service: string, method: string, args: object = {}) => {
    socket.send(frame(CALL, 2 * calls++ + 1, `POST services/${service}/methods/${method}`, args));
    return (await receive(REPLY, "200")).result;
  };
  return { id: who as string, call };
}
