/** A connection's first events: the challenge, the hello, perhaps a code, and the welcome. */

import { ConnectionError } from "../errors.ts";
import type { Proof } from "../http/credentials.ts";
import { SESSION_HEADER } from "../session.ts";
import { type Device, introduce } from "./device.ts";
import type { Dialled } from "./dial.ts";
import { WINDOW } from "./exchange.ts";
import { bare, fromJson, toJson } from "./frame.ts";

export interface Welcome {
  /** As records name it. */
  who: string;
  /** A device's. */
  name: string | null;
  /** The one that a device talks to. */
  agent: string | null;
}

interface Greeter {
  workspace: string;
  patience: number;
  /** The headers that a request would have. A device needs none. */
  proof: Proof;
  device: Device | undefined;
}

const WELCOME_MS = 30_000;

export async function greet(
  { channel, binding }: Dialled,
  { workspace, patience, proof, device }: Greeter,
  signal: AbortSignal,
): Promise<Welcome> {
  const giveUp = (): void => channel.close(new ConnectionError("the host has sent no welcome"));
  let deadline = setTimeout(giveUp, WELCOME_MS);
  try {
    for (;;) {
      const frame = await channel.receive(signal);
      if (frame.kind !== "event") continue;
      const [name, data] = [frame.head.line, fromJson(frame.body)];
      if (name === "welcome") return data as Welcome;
      if (name === "challenge") {
        const { nonce } = data as { nonce: string };
        const who = device
          ? await introduce(device, [workspace, nonce, await binding()])
          : { token: proof.Authorization?.replace("Bearer ", ""), session: proof[SESSION_HEADER] };
        const body = toJson({ ...who, window: WINDOW, patience });
        channel.send({ kind: "event", head: bare("hello"), body });
      }
      if (name === "pairing") {
        const { code, expires_in } = data as { code: string; expires_in: number };
        clearTimeout(deadline);
        deadline = setTimeout(giveUp, expires_in * 1000 + WELCOME_MS);
        device?.onCode?.(code, expires_in);
      }
    }
  } finally {
    clearTimeout(deadline);
  }
}
