// The word count as a server on the official SDK, in the process itself with no sandbox.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

const definition = {
  description: "Counts the whitespace-separated words of a text.",
  inputSchema: z.object({ text: z.string() }),
  outputSchema: z.object({ result: z.number().int() }),
};

export function wordCountServer(): McpServer {
  const server = new McpServer({ name: "words", version: "0.1.0" });
  server.registerTool("words_count", definition, ({ text }) => {
    const result = text.match(/\S+/g)?.length ?? 0;
    return { content: [{ type: "text", text: String(result) }], structuredContent: { result } };
  });
  return server;
}
