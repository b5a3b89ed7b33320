// Stateless Streamable HTTP with JSON replies, and no web framework in the way.
// Prints its origin once it listens.

import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { wordCountServer } from "./server.ts";

const listener = createServer(async (request, response) => {
  // The SDK refuses to use a stateless transport twice, and a server takes one transport.
  const server = wordCountServer();
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
  response.on("close", () => server.close());
  try {
    await server.connect(transport);
    await transport.handleRequest(request, response, await json(request));
  } catch {
    // The load generator hangs up in mid-request when its time is over.
    response.destroy();
  }
});

listener.listen(0, "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${(listener.address() as AddressInfo).port}`);
});
