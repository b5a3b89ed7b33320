/** Tools that this end serves. */

import type { Exchange } from "./exchange.ts";
import { bare, fromJson, toJson } from "./frame.ts";

export interface PeerTool {
  /** Agents know it as `page_NAME`, or as `device_NAME`. */
  name: string;
  description: string;
  /** A JSON Schema, which the host checks the arguments against. */
  inputSchema?: Record<string, unknown> | undefined;
  readOnly?: boolean | undefined;
  idempotent?: boolean | undefined;
  /** Gives any JSON. The message of what it throws goes to the caller. */
  run(args: Record<string, unknown>, call: { signal: AbortSignal }): unknown;
}

/** The body of `tools.declare`. */
export function declaration(tools: readonly PeerTool[]): object {
  return {
    tools: tools.map(({ name, description, inputSchema, readOnly, idempotent }) => ({
      name,
      description,
      input_schema: inputSchema,
      read_only: readOnly,
      idempotent,
    })),
  };
}

export async function serve(
  tools: readonly PeerTool[],
  exchange: Exchange,
  signal: AbortSignal,
): Promise<void> {
  const reply = (status: number, body: object): Promise<void> =>
    exchange.write("reply", bare(String(status)), toJson(body));
  const { line } = await exchange.head();
  const tool = tools.find(({ name }) => line === `POST tools/${name}`);
  if (!tool) return reply(404, { error: { message: `this peer has no method \`${line}\`` } });
  const args = fromJson(await exchange.readAll()) as Record<string, unknown>;
  try {
    await reply(200, { result: (await tool.run(args, { signal })) ?? null });
  } catch (cause) {
    const message = cause instanceof Error ? cause.message : String(cause);
    await reply(500, { error: { message } });
  }
}
