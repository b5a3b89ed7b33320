// Before 2026-07-28, losing a stream does not cancel its call: the client comes back for the rest.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { endpoint, headers } from "./host.ts";

test("a call whose stream breaks is resumed", { timeout: 15_000 }, async (t) => {
  let resumptions = 0;
  async function unreliable(url: string | URL, init?: RequestInit): Promise<Response> {
    if (new Headers(init?.headers).has("last-event-id")) resumptions += 1;
    const response = await fetch(url, init);
    const isCall = String(init?.body).includes("tools/call");
    return isCall ? new Response(response.body?.pipeThrough(firstEvent()), response) : response;
  }
  const client = new Client({ name: "interop", version: "0" });
  t.after(() => client.close());
  await client.connect(
    new StreamableHTTPClientTransport(endpoint, { requestInit: { headers }, fetch: unreliable }),
  );

  const { content } = await client.callTool({ name: "test_tool_with_progress" });
  assert.deepEqual(content, [{ type: "text", text: "Reported progress three times." }]);
  assert.equal(resumptions, 1);
});

/** Ends a stream after its first event, which gives the client an id to resume from. */
function firstEvent(): TransformStream<Uint8Array, Uint8Array> {
  return new TransformStream({
    transform(chunk, stream) {
      const end = Buffer.from(chunk).indexOf("\n\n");
      stream.enqueue(end < 0 ? chunk : chunk.subarray(0, end + 2));
      if (end >= 0) stream.terminate();
    },
  });
}
