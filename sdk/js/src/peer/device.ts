/** A peer that has an Ed25519 key in place of a token. */

import { type Octets, utf8 } from "./frame.ts";

type Binary = ArrayBuffer | Uint8Array;

export interface Device {
  /** The 32 bytes of its public key. */
  key: Binary;
  /** Gives the Ed25519 signature of `text`, so the private key can stay anywhere. */
  sign: (text: Octets) => Binary | Promise<Binary>;
  /** A token to join by, if the workspace does not know the key. */
  registration?: string | undefined;
  /** Or else it waits until someone has entered the code that this shows. */
  onCode?: ((code: string, expiresInSeconds: number) => void) | undefined;
  /** What it would like to be called when it joins. */
  name?: string | undefined;
}

/** The fields of a `hello` that say who the device is. */
export async function introduce(
  device: Device,
  [workspace, nonce, binding]: [string, string, string],
): Promise<object> {
  const { key, registration, onCode, name } = device;
  const signature = await device.sign(utf8(`tenon-device-1\n${workspace}\n${nonce}\n${binding}`));
  const pair = registration === undefined && onCode !== undefined;
  return { key: hex(key), signature: hex(signature), registration, pair, name };
}

export async function webRtcBinding(offer: string, answer: string): Promise<string> {
  const digest = async (sdp: string) => hex(await crypto.subtle.digest("SHA-256", utf8(sdp)));
  return `webrtc ${await digest(offer)} ${await digest(answer)}`;
}

function hex(bytes: Binary): string {
  return Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
