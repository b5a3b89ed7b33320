// The 1.x line of the official TypeScript SDK, which is a separate package from its successor.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { bridge, endpoint, headers } from "./host.ts";

const transports = {
  HTTP: () => new StreamableHTTPClientTransport(endpoint, { requestInit: { headers } }),
  stdio: () => new StdioClientTransport(bridge),
};

for (const [name, transport] of Object.entries(transports)) {
  test(`the 1.x TypeScript client lists and calls tools on ${name}`, async (t) => {
    const client = new Client({ name: "interop", version: "0" });
    t.after(() => client.close());
    await client.connect(transport());

    // Listing compiles every output schema, those of the built-in tools too.
    const { tools } = await client.listTools();
    assert(tools.some((tool) => tool.name === "files_read"));
    const result = await client.callTool({ name: "words_count", arguments: { text: "one two" } });
    assert.deepEqual(result.structuredContent, { result: 2 });
  });
}
