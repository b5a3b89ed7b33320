// A vendor that speaks OpenAI's Chat Completions, and answers what a test has lined up.

import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { serve } from "./loopback.ts";

/** Words, a call of a tool, or a pause until a promise settles. */
export type Piece = string | { tool: string; arguments: object } | Promise<unknown>;

interface ChatRequest {
  model: string;
  stream?: boolean;
  messages: { role: string; content: unknown }[];
}

const USAGE = { prompt_tokens: 1000, completion_tokens: 200, total_tokens: 1200 };
export const UNSCRIPTED = "Hello from the script.";

export class Upstream {
  url = "";
  /** All that it was asked. `closed` settles once the reply has ended, or its reader has left. */
  readonly requests: (ChatRequest & { authorization?: string; closed: Promise<unknown> })[] = [];
  readonly #replies: Piece[][] = [];
  #calls = 0;

  static async start(): Promise<Upstream> {
    const upstream = new Upstream();
    upstream.url = `${await serve((request, response) => upstream.#answer(request, response))}/v1`;
    return upstream;
  }

  /** Lines up one reply. */
  reply(...pieces: Piece[]): void {
    this.#replies.push(pieces);
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const asked = (await json(request)) as ChatRequest;
    const { authorization } = request.headers;
    this.requests.push({ ...asked, authorization, closed: once(response, "close") });
    const pieces = this.#replies.shift() ?? [UNSCRIPTED];
    if (asked.stream) return this.#stream(pieces, response);
    const message = { role: "assistant", content: pieces.join("") };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }], usage: USAGE }));
  }

  async #stream(pieces: Piece[], response: ServerResponse): Promise<void> {
    const send = (delta: object, finish_reason?: string) => {
      const chunk = {
        choices: [{ index: 0, delta, finish_reason }],
        usage: finish_reason && USAGE,
      };
      response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    };
    response.setHeader("content-type", "text/event-stream");
    let index = 0;
    for (const piece of pieces) {
      if (piece instanceof Promise) await piece;
      else if (typeof piece === "string") send({ content: piece });
      else {
        const called = { name: piece.tool, arguments: JSON.stringify(piece.arguments) };
        const id = `call_${this.#calls++}`;
        send({ tool_calls: [{ index: index++, id, type: "function", function: called }] });
      }
    }
    send({}, index ? "tool_calls" : "stop");
    response.end("data: [DONE]\n\n");
  }
}
