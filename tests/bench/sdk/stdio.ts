import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { wordCountServer } from "./server.ts";

await wordCountServer().connect(new StdioServerTransport());
