// Failures become the official JavaScript client's own errors.

import assert from "node:assert/strict";
import { test } from "node:test";
import OpenAI from "openai";
import { client, scripted } from "./host.ts";

const messages = [{ role: "user" as const, content: "hello" }];

const whole = {
  chat: (model: string) => client.chat.completions.create({ model, messages }),
  responses: (model: string) => client.responses.create({ model, input: messages }),
};
const streamed = {
  "a chat stream": (model: string) => client.chat.completions.stream({ model, messages }).done(),
  "a responses stream": (model: string) => client.responses.stream({ model, input: "hi" }).done(),
};

for (const [behaviour, kind, status, upstreamStatus] of [
  ["bad-key", OpenAI.InternalServerError, 502, 401],
  ["overflow", OpenAI.BadRequestError, 400, 400],
  ["overloaded", OpenAI.InternalServerError, 503, 503],
  ["rate-limited", OpenAI.RateLimitError, 429, 429],
] as const) {
  for (const [route, ask] of Object.entries({ ...whole, ...streamed })) {
    test(`${behaviour} is a ${kind.name} in ${route}`, async () => {
      await assert.rejects(ask(await scripted(behaviour)), (error) => {
        assert(error instanceof kind, String(error));
        assert.equal(error.status, status);
        assert.partialDeepStrictEqual(error.error, { upstream_status: upstreamStatus });
        return true;
      });
    });
  }
}

for (const [route, ask] of Object.entries(streamed)) {
  test(`${route} that fails midway throws the vendor's words`, async () => {
    await assert.rejects(ask(await scripted("breaks")), /Too busy just now/);
  });

  test(`${route} that is cut off throws`, async () => {
    // Its subclasses would mean a broken connection, or a failure before the stream began.
    const isEvent = (error: Error) => error.constructor === OpenAI.APIError;
    await assert.rejects(ask(await scripted("cut-off")), isEvent);
  });
}

test("an unknown model is a NotFoundError", async () => {
  await assert.rejects(whole.chat("no-such-model"), OpenAI.NotFoundError);
});

test("a wrong token is an AuthenticationError", async () => {
  const stranger = client.withOptions({ apiKey: "wrong" });
  await assert.rejects(stranger.models.list(), OpenAI.AuthenticationError);
});
