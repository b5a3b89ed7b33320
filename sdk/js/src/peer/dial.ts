/** Opens a channel to the host, by either transport. */

import { ConnectionError, TenonError } from "../errors.ts";
import { address } from "../http/address.ts";
import { readFailure } from "../http/failure.ts";
import type { Endpoint } from "../http/transport.ts";
import { WORKSPACE } from "../wire.ts";
import { Channel, type PeerTransport } from "./channel.ts";
import { webRtcBinding } from "./device.ts";

export interface Target extends Endpoint {
  workspace: string;
}

export interface Dialled {
  channel: Channel;
  /** Stands for the channel in what a device signs. It needs WebCrypto, which only a device has to have. */
  binding: () => string | Promise<string>;
}

/** As long as the host keeps an offer. */
const OPENING_MS = 20_000;
/** A network that drops WebRTC does so in silence, and someone is waiting. */
const BEFORE_FALLBACK_MS = 5000;

/** With no `transport`, WebRTC where it exists and gets through, and otherwise a WebSocket. */
export async function dial(
  target: Target,
  transport: PeerTransport | undefined,
  signal: AbortSignal,
): Promise<Dialled> {
  const by = (way: PeerTransport, ms = OPENING_MS) => attempt(way, target, ms, signal);
  if (transport) return by(transport);
  if (!("RTCPeerConnection" in globalThis)) return by("websocket");
  try {
    return await by("webrtc", BEFORE_FALLBACK_MS);
  } catch (first) {
    signal.throwIfAborted();
    return by("websocket").catch((second: unknown) => {
      // A browser does not say why a WebSocket was refused.
      throw first instanceof TenonError && second instanceof ConnectionError ? first : second;
    });
  }
}

const WAYS = {
  webrtc: { needs: "RTCPeerConnection", open: openWebRtc },
  websocket: { needs: "WebSocket", open: openWebSocket },
};

async function attempt(
  way: PeerTransport,
  target: Target,
  ms: number,
  signal: AbortSignal,
): Promise<Dialled> {
  const { needs, open } = WAYS[way];
  if (!(needs in globalThis)) throw new TypeError(`this runtime has no ${needs}`);
  const url = target.base + address(`${WORKSPACE}/peers/${way}`, { workspace: target.workspace });
  const deadline = AbortSignal.any([signal, AbortSignal.timeout(ms)]);
  let dialled: Dialled | undefined;
  try {
    dialled = await open(url, target, deadline);
    await dialled.channel.opened(deadline);
    return dialled;
  } catch (cause) {
    dialled?.channel.close(cause);
    signal.throwIfAborted();
    if (cause instanceof TenonError) throw cause;
    throw new ConnectionError(`no answer by ${way} from the host at ${target.base}`, { cause });
  }
}

function openWebSocket(url: string): Promise<Dialled> {
  const reliable = new WebSocket(url.replace(/^http/, "ws"));
  const channel = new Channel({ transport: "websocket", reliable });
  return Promise.resolve({ channel, binding: () => "websocket" });
}

async function openWebRtc(url: string, { fetch }: Target, signal: AbortSignal): Promise<Dialled> {
  const ask = async (init?: RequestInit): Promise<string> => {
    const response = await fetch(url, { ...init, signal, redirect: "manual" });
    const text = await response.text();
    if (response.ok) return text;
    throw readFailure(response.status, text, response.headers.get("Retry-After"));
  };
  const { ice_servers } = JSON.parse(await ask()) as { ice_servers: RTCIceServer[] };
  const rtc = new RTCPeerConnection({ iceServers: ice_servers, bundlePolicy: "max-bundle" });
  const channel = new Channel({
    transport: "webrtc",
    reliable: rtc.createDataChannel("tenon"),
    lossy: rtc.createDataChannel("tenon-lossy", { ordered: false, maxRetransmits: 0 }),
    // Nothing is negotiated again, and a track costs nothing until it has a microphone.
    track: rtc.addTransceiver("audio"),
    hangUp: () => rtc.close(),
  });
  rtc.addEventListener("connectionstatechange", () => {
    if (rtc.connectionState !== "failed") return;
    channel.close(new ConnectionError("WebRTC has no path to the host"));
  });
  try {
    // The host needs none of this end's candidates.
    const { sdp: offer = "" } = await rtc.createOffer();
    await rtc.setLocalDescription({ type: "offer", sdp: offer });
    const headers = { "Content-Type": "application/sdp" };
    const answer = await ask({ method: "POST", headers, body: offer });
    await rtc.setRemoteDescription({ type: "answer", sdp: answer });
    return { channel, binding: () => webRtcBinding(offer, answer) };
  } catch (cause) {
    channel.close(cause);
    throw cause;
  }
}
