// Chat Completions through the official JavaScript client.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { zodFunction, zodResponseFormat } from "openai/helpers/zod";
import type { ChatCompletionMessageParam } from "openai/resources/chat/completions";
import { z } from "zod";
import { client, scripted, upstream } from "./host.ts";

const model = await scripted("plain");
const { completions } = client.chat;
const user = (content: string): ChatCompletionMessageParam[] => [{ role: "user", content }];

type Request = Omit<Parameters<typeof completions.parse>[0], "stream">;

const helpers = {
  parse: (request: Request) => completions.parse(request),
  stream: (request: Request) =>
    completions
      .stream({ ...request, stream_options: { include_usage: true } })
      .finalChatCompletion(),
};

const weather = zodFunction({
  name: "weather",
  parameters: z.object({ city: z.string() }),
  function: ({ city }) => (city === "Oslo" ? "cold" : "warm"),
});

test("models are listed", async () => {
  const listed = await Array.fromAsync(client.models.list());
  assert(listed.some(({ id }) => id === model));
  assert.equal((await client.models.retrieve(model)).id, model);
});

for (const [helper, complete] of Object.entries(helpers)) {
  test(`chat ${helper} gives text and usage`, async () => {
    const { choices, usage } = await complete({ model, messages: user("Grüße 🪵") });
    assert.equal(choices[0].message.content, "You said: Grüße 🪵");
    assert.equal(choices[0].finish_reason, "stop");
    assert.equal(usage?.total_tokens, 1200);
  });

  test(`chat ${helper} gives structured output`, async () => {
    const format = zodResponseFormat(z.object({ name: z.string(), bridges: z.int() }), "town");
    const { choices } = await complete({ model, messages: user("Bern"), response_format: format });
    assert.deepEqual(choices[0].message.parsed, { name: "Bern", bridges: 7 });
  });

  test(`chat ${helper} gives a refusal`, async () => {
    const { choices } = await complete({ model: await scripted("refuses"), messages: user("hi") });
    assert.equal(choices[0].message.refusal, "I would rather not.");
  });

  test(`chat ${helper} gives a message that carries signed reasoning back`, async () => {
    const request = { model: await scripted("thinks"), tools: [weather], messages: user("Oslo") };
    const { message } = (await complete(request)).choices[0];
    const [call] = message.tool_calls ?? [];
    request.messages.push(message, { role: "tool", tool_call_id: call.id, content: "cold" });
    assert.equal((await complete(request)).choices[0].message.content, "Oslo is cold");
  });
}

test("runTools makes parallel calls, streamed and not", async () => {
  const request = { model, tools: [weather], messages: user("Oslo and Lima") };
  const answer = "Oslo is cold, Lima is warm";
  assert.equal(await completions.runTools(request).finalContent(), answer);
  assert.equal(await completions.runTools({ ...request, stream: true }).finalContent(), answer);
});

test("leaving a stream ends the upstream call", async () => {
  const question = randomUUID();
  const request = { model: await scripted("endless"), messages: user(question) };
  for await (const chunk of await completions.create({ ...request, stream: true })) {
    if (chunk.choices[0].delta.content) break;
  }
  assert.equal((await fetch(`${upstream}/abandoned/${question}`)).status, 200);
});
