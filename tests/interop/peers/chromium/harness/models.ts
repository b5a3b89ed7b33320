// The three models in OpenAI's dialect: a chat that answers as lined up, and speech that is tones.

import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer, json } from "node:stream/consumers";
import { serve } from "./loopback.ts";
import { fromWav, secondsOf, tone, toPcm } from "./sound.ts";

export const QUESTION = { text: "What is the capital of France?", pitch: 400, seconds: 1.5 };
export const ANSWER = { text: "The capital is the city of Paris.", pitch: 600, seconds: 1.5 };
export const STORY = [
  { text: "Once upon a time there was a joiner.", pitch: 800, seconds: 1 },
  { text: "She cut one tenon after another until the sun went down.", pitch: 1000, seconds: 30 },
  { text: "Then she went home to her supper.", pitch: 1200, seconds: 1 },
];
const SENTENCES = [QUESTION, ANSWER, ...STORY];

/** Words, a call of a tool, or a pause until a promise settles. */
type Piece = string | { tool: string; arguments: object } | Promise<unknown>;

export class Models {
  url = "";
  /** The messages of each request to the chat model. */
  readonly chats: { role: string; content: string }[][] = [];
  readonly #replies: Piece[][] = [];

  static async start(): Promise<Models> {
    const models = new Models();
    models.url = await serve((request, response) => {
      if (request.url === "/v1/audio/transcriptions") return transcribe(request, response);
      if (request.url === "/v1/audio/speech") return speak(request, response);
      return models.#chat(request, response);
    });
    return models;
  }

  /** Lines up one reply. With none, it gives `ANSWER`. */
  reply(...pieces: Piece[]): void {
    this.#replies.push(pieces);
  }

  async #chat(request: IncomingMessage, response: ServerResponse): Promise<void> {
    this.chats.push(((await json(request)) as { messages: [] }).messages);
    const send = (delta: object, finish_reason?: string) =>
      response.write(
        `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`,
      );
    response.setHeader("content-type", "text/event-stream");
    let reason = "stop";
    for (const piece of this.#replies.shift() ?? [ANSWER.text]) {
      if (piece instanceof Promise) await piece;
      else if (typeof piece === "string") send({ content: piece });
      else {
        const called = { name: piece.tool, arguments: JSON.stringify(piece.arguments) };
        const id = `call_${this.chats.length}`;
        send({ tool_calls: [{ index: 0, id, type: "function", function: called }] });
        reason = "tool_calls";
      }
    }
    send({}, reason);
    response.end("data: [DONE]\n\n");
  }
}

/** Hears each sentence of which a third has arrived. */
async function transcribe(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const headers = { "content-type": request.headers["content-type"] ?? "" };
  const form = await new Response(await buffer(request), { headers }).formData();
  const sound = fromWav(Buffer.from(await (form.get("file") as File).arrayBuffer()));
  const heard = SENTENCES.filter(({ pitch, seconds }) => secondsOf(pitch, sound) > seconds / 3);
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ text: heard.map(({ text }) => text).join(" ") }));
}

async function speak(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { input } = (await json(request)) as { input: string };
  const sentence = SENTENCES.find(({ text }) => text === input);
  if (!sentence) return void response.writeHead(400).end(`there is no tone for: ${input}`);
  response.setHeader("content-type", "audio/pcm");
  response.end(toPcm(tone(sentence.pitch, sentence.seconds)));
}
