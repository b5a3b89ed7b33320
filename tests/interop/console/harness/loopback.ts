// Servers on loopback, each of which ends with the file of tests that started it.

import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

/** Returns the server's origin. */
export async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  // Neither it nor its connections keep the process alive once the tests have ended.
  server.unref().on("connection", (socket) => socket.unref());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A server that only notes the paths that it is asked for. */
export async function startWitness(): Promise<{ url: string; paths: string[] }> {
  const paths: string[] = [];
  const url = await serve((request, response) => {
    paths.push(request.url ?? "");
    response.end("seen");
  });
  return { url, paths };
}
