// The conformance suite sends no token, so this adds one. All else passes as it came: Host and
// Origin too, which the suite expects the host to check.

import { createServer, type IncomingMessage, request, type Server } from "node:http";
import { pipeline } from "node:stream";
import { endpoint, headers } from "./host.ts";

/** Each request waits for `before` to finish with it. */
export function tokenProxy(before: (request: IncomingMessage) => Promise<void>): Server {
  return createServer(async (incoming, outgoing) => {
    await before(incoming);
    const upstream = request(endpoint, {
      method: incoming.method,
      headers: { ...incoming.headers, ...headers },
    });
    upstream.on("response", (reply) => {
      // An event stream may stay silent, and its client waits for the head.
      outgoing.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      // A broken stream ends the other side, which is all that the suite needs to know.
      pipeline(reply, outgoing, () => {});
    });
    upstream.on("error", () => outgoing.destroy());
    outgoing.on("close", () => upstream.destroy());
    incoming.pipe(upstream);
  });
}
