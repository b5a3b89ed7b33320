// The official TypeScript client, on each transport and revision.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, type TestContext, test } from "node:test";
import {
  Client,
  type ClientOptions,
  type Progress,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { addTool, bridge, endpoint, headers, listen, tenon } from "./host.ts";

const IDENTITY = { name: "interop", version: "0" };
/** Well under the 30 s after which the host itself would stop a call. */
const PATIENCE = { timeout: 15_000 };

const transports = {
  HTTP: () => new StreamableHTTPClientTransport(endpoint, { requestInit: { headers } }),
  stdio: () => new StdioClientTransport(bridge),
};

const revisions: Record<string, ClientOptions> = {
  "2025-06-18": { supportedProtocolVersions: ["2025-06-18"] },
  "2025-11-25": {},
  "2026-07-28": { versionNegotiation: { mode: "auto" } },
};

for (const [name, transport] of Object.entries(transports)) {
  for (const [revision, negotiation] of Object.entries(revisions)) {
    describe(`the TypeScript client on ${name}, ${revision}`, () => {
      behaviours(async (t, options) => {
        const client = new Client(IDENTITY, { ...negotiation, ...options });
        t.after(() => client.close());
        await client.connect(transport());
        assert.equal(client.getNegotiatedProtocolVersion(), revision);
        // From here on, the client holds each result to its tool's output schema.
        await client.listTools();
        return client;
      });
    });
  }
}

function behaviours(connect: (t: TestContext, options?: ClientOptions) => Promise<Client>): void {
  test("lists tools with their schemas and hints", PATIENCE, async (t) => {
    const { tools } = await (await connect(t)).listTools();
    const named = (name: string) => tools.find((tool) => tool.name === name);
    assert.deepEqual(named("words_count")?.inputSchema.required, ["text"]);
    assert.deepEqual(named("words_count")?.outputSchema?.required, ["result"]);
    assert.equal(named("test_simple_text")?.description, "Returns one text.");
    assert.equal(named("test_simple_text")?.annotations?.readOnlyHint, true);
  });

  test("gets a structured result", PATIENCE, async (t) => {
    const client = await connect(t);
    const result = await client.callTool({ name: "words_count", arguments: { text: "thé à 🍵" } });
    assert.deepEqual(result.structuredContent, { result: 3 });
    assert.equal(result.content[0]?.type, "text");
  });

  test("gets text, images and files in their order", PATIENCE, async (t) => {
    const client = await connect(t);
    const { content } = await client.callTool({ name: "test_multiple_content_types" });
    const types = content.map((part) => part.type);
    assert.deepEqual(types, ["text", "image", "resource"]);
  });

  test("passes an argument that it also copies into a header", PATIENCE, async (t) => {
    const client = await connect(t);
    const result = await client.callTool({ name: "json_routed", arguments: { region: "Zürich" } });
    assert.deepEqual(result.structuredContent, { region: "Zürich" });
  });

  test("gets a wrong argument back as a result that names it", PATIENCE, async (t) => {
    const client = await connect(t);
    const result = await client.callTool({ name: "words_count", arguments: { txet: "a" } });
    assert.equal(result.isError, true);
    assert.match(JSON.stringify(result.content), /txet/);
  });

  test("gets an unknown tool back as a protocol error", PATIENCE, async (t) => {
    const client = await connect(t);
    await assert.rejects(client.callTool({ name: "words_missing" }), { code: -32602 });
  });

  test("sees progress before the result", PATIENCE, async (t) => {
    const client = await connect(t);
    const reports: string[] = [];
    const onprogress = ({ progress, total }: Progress) => reports.push(`${progress}/${total}`);
    await client.callTool({ name: "test_tool_with_progress" }, { onprogress });
    assert.deepEqual(reports, ["0/100", "50/100", "100/100"]);
  });

  test("stops the guest by cancelling, and carries on", PATIENCE, async (t) => {
    // The guest waits for a page that never comes, so its connection lasts as long as it does.
    const silent = createServer();
    const url = await listen(silent);
    t.after(() => silent.close().closeAllConnections());
    await tenon("enable", "fetch", "--allow-host", url.host);
    const client = await connect(t);

    const cancellation = new AbortController();
    const call = client.callTool({ name: "fetch_url", arguments: { url } }, cancellation);
    const [, page] = await Promise.race([
      once(silent, "request"),
      call.then((result) => assert.fail(`the call ended early: ${JSON.stringify(result)}`)),
    ]);
    cancellation.abort();
    await Promise.all([assert.rejects(call), once(page, "close")]);

    const next = await client.callTool({ name: "words_count", arguments: { text: "still here" } });
    assert.deepEqual(next.structuredContent, { result: 2 });
  });

  test("hears that the list of tools changed", PATIENCE, async (t) => {
    const notice = Promise.withResolvers<void>();
    const tools = { autoRefresh: false, debounceMs: 0, onChanged: () => notice.resolve() };
    const client = await connect(t, { listChanged: { tools } });
    const added = await addTool();
    await notice.promise;
    assert((await client.listTools()).tools.some((tool) => tool.name === added));
  });
}
