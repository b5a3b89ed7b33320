// Responses through the official JavaScript client, in front of a Chat Completions model.

import assert from "node:assert/strict";
import { test } from "node:test";
import { zodResponsesFunction, zodTextFormat } from "openai/helpers/zod";
import type { ResponseInput } from "openai/resources/responses/responses";
import { z } from "zod";
import { client, scripted } from "./host.ts";

const model = await scripted("plain");

type Request = Omit<Parameters<typeof client.responses.parse>[0], "stream">;

const helpers = {
  parse: (request: Request) => client.responses.parse(request),
  stream: (request: Request) => client.responses.stream(request).finalResponse(),
};

for (const [helper, respond] of Object.entries(helpers)) {
  test(`responses ${helper} gives text and usage`, async () => {
    const response = await respond({ model, instructions: "Be brief.", input: "Grüße 🪵" });
    assert.equal(response.output_text, "You said: Be brief. / Grüße 🪵");
    assert.equal(response.status, "completed");
    assert.equal(response.usage?.total_tokens, 1200);
  });

  test(`responses ${helper} gives structured output`, async () => {
    const format = zodTextFormat(z.object({ name: z.string(), bridges: z.int() }), "town");
    const response = await respond({ model, input: "Bern", text: { format } });
    assert.deepEqual(response.output_parsed, { name: "Bern", bridges: 7 });
  });

  test(`responses ${helper} gives calls that go back with their signed reasoning`, async () => {
    const parameters = z.object({ city: z.string() });
    const tools = [zodResponsesFunction({ name: "weather", parameters })];
    const input: ResponseInput = [{ role: "user", content: "Oslo and Lima" }];
    const request = { model: await scripted("thinks"), tools, input };
    const { output } = await respond(request);
    const calls = output.filter((item) => item.type === "function_call");
    const cities = calls.map((call) => call.parsed_arguments);
    assert.deepEqual(cities, [{ city: "Oslo" }, { city: "Lima" }]);

    input.push(
      ...(output as ResponseInput),
      { type: "function_call_output", call_id: calls[0].call_id, output: "cold" },
      { type: "function_call_output", call_id: calls[1].call_id, output: "warm" },
    );
    assert.equal((await respond(request)).output_text, "Oslo is cold, Lima is warm");
  });
}

test("the stream helper's snapshots grow to the whole text", async () => {
  const snapshots: string[] = [];
  await client.responses
    .stream({ model, input: "hello" })
    .on("response.output_text.delta", ({ snapshot }) => snapshots.push(snapshot))
    .done();
  assert.equal(snapshots.at(-1), "You said: hello");
});
