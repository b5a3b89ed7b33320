// A bad network on loopback, between a browser and a host that names it as its public address.

import { createSocket, type Socket } from "node:dgram";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const LOOPBACK = "127.0.0.1";
/** So that the losses are the chosen ones, and not those of a full buffer. */
const UDP = { type: "udp4", recvBufferSize: 4 << 20 } as const;

type Way = "toHost" | "toPage";

export class Relay {
  address = "";
  /** The host's port. */
  target = 0;
  packets = { toHost: { passed: 0, lost: 0 }, toPage: { passed: 0, lost: 0 } };
  tcpBytes = 0;
  #loss = 0;
  #carriesTcp = false;
  #seed = 1;

  static async start(): Promise<Relay> {
    const relay = new Relay();
    const port = await relay.#listenByTcp();
    await relay.#listenByUdp(port);
    relay.address = `${LOOPBACK}:${port}`;
    return relay;
  }

  /** `loss` is the share of UDP's packets, each way. The counts begin again. */
  behave({ loss, tcp }: { loss: number; tcp: boolean }): void {
    [this.#loss, this.#carriesTcp, this.tcpBytes] = [loss, tcp, 0];
    this.packets = { toHost: { passed: 0, lost: 0 }, toPage: { passed: 0, lost: 0 } };
  }

  async #listenByTcp(): Promise<number> {
    const server = createServer({ noDelay: true }, (page) => {
      if (!this.#carriesTcp) return page.destroy();
      const host = connect({ host: LOOPBACK, port: this.target, noDelay: true }).unref();
      // Either end may hang up at any time.
      pipeline(page.unref(), host, page, () => undefined);
      host.on("data", ({ length }) => {
        this.tcpBytes += length;
      });
    });
    await once(server.listen(0, LOOPBACK).unref(), "listening");
    return (server.address() as AddressInfo).port;
  }

  async #listenByUdp(port: number): Promise<void> {
    const front = createSocket(UDP).unref();
    // One for each sender, as a NAT has.
    const backs = new Map<string, Socket>();
    front.on("message", (packet, from) => {
      const sender = `${from.address}:${from.port}`;
      let back = backs.get(sender);
      if (!back) {
        back = createSocket(UDP).bind(0, LOOPBACK).unref();
        back.on("message", (reply) => {
          if (this.#passes("toPage")) front.send(reply, from.port, from.address);
        });
        backs.set(sender, back);
      }
      if (this.#passes("toHost")) back.send(packet, this.target, LOOPBACK);
    });
    await once(front.bind(port, LOOPBACK), "listening");
  }

  #passes(way: Way): boolean {
    // Lehmer's generator, so that each run loses the same places in the order.
    this.#seed = (this.#seed * 48_271) % 2_147_483_647;
    const passes = this.#seed / 2_147_483_647 >= this.#loss;
    this.packets[way][passes ? "passed" : "lost"]++;
    return passes;
  }
}
