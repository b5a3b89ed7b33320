import assert from "node:assert/strict";
import { test } from "node:test";
import { connectTo, inPage, openPage } from "./harness/browser.ts";
import {
  askAloud,
  checkVoice,
  hears,
  LEAD_IN_S,
  played,
  SPOKEN_QUESTION,
} from "./harness/checks.ts";
import { Host } from "./harness/host.ts";
import { ANSWER, Models, QUESTION, STORY } from "./harness/models.ts";
import { until } from "./harness/settings.ts";
import { fromPcm, padded, secondsOf, toWav, trimmed } from "./harness/sound.ts";

const host = await Host.start();
const models = await Models.start();
await host.addAgent("helper", models.url);

const story = STORY.map(({ text }) => text).join(" ");

for (const transport of ["webrtc", "websocket"]) {
  test(`${transport}: a spoken question gets a spoken answer`, async (t) => {
    const page = await openPage(t, SPOKEN_QUESTION);
    await connectTo(page, host, { transport });
    await checkVoice(page, host);
  });

  test(`${transport}: speech stops the agent, and the thread keeps what was heard`, async (t) => {
    const page = await openPage(t);
    await connectTo(page, host, { transport });
    const thread = await page.evaluate(() =>
      talk({ microphone: hummer(), agent: "helper", detect: true }),
    );
    const ask = () =>
      page.evaluate(({ pitch, seconds }) => hum(pitch, seconds).then(() => {}), QUESTION);
    const [first, long, last] = STORY;
    models.reply(story);
    await ask();
    await until(
      "the long sentence plays",
      async () => secondsOf(long.pitch, await played(page)) > 4,
    );
    await ask();
    await hears(page, ANSWER);

    const [, kept, ...rest] = await host.transcript(thread);
    assert.deepEqual(rest, [QUESTION.text, ANSWER.text]);
    assert(story.startsWith(kept) && kept.startsWith(`${first.text} She`), kept);
    const sound = await played(page);
    const heardShare = secondsOf(long.pitch, sound) / long.seconds;
    const keptShare = (kept.length - first.text.length) / long.text.length;
    assert(keptShare < 1 && Math.abs(heardShare - keptShare) < 0.25, `${heardShare}: ${kept}`);
    assert.equal(secondsOf(last.pitch, sound), 0);
    const told = models.chats.at(-1)?.filter(({ role }) => role === "assistant");
    assert.deepEqual(
      told?.map(({ content }) => content),
      [kept],
    );
  });

  test(`${transport}: with a button, only what is said while it is down counts`, async (t) => {
    const page = await openPage(t);
    await connectTo(page, host, { transport });
    models.reply(story);
    const thread = await page.evaluate(
      async ([aside, question]) => {
        const thread = await talk({ microphone: hummer(), agent: "helper" });
        await hum(aside.pitch, aside.seconds);
        voice.press();
        await hum(question.pitch, question.seconds);
        voice.release();
        return thread;
      },
      [ANSWER, QUESTION],
    );
    await hears(page, STORY[0]);
    await page.evaluate(() => voice.interrupt());
    await inPage(page, () => voice.state === "idle");
    const [question, kept] = await host.transcript(thread);
    assert.equal(question, QUESTION.text);
    assert(story.startsWith(kept) && !kept.includes(STORY[1].text), kept);
  });

  test(`${transport}: a second voice replaces the first, and a failed turn is told`, async (t) => {
    const page = await openPage(t);
    await connectTo(page, host, { transport });
    models.reply("The speaker has no tone for this.");
    const outcome = await page.evaluate(async ({ pitch, seconds }) => {
      const options = { microphone: hummer(), agent: "helper", detect: true };
      const failed = Promise.withResolvers();
      const first = await peer.talk({ ...options, onFailure: failed.resolve });
      await hum(pitch, seconds);
      const isTold = (await failed.promise) instanceof sdk.TenonError;
      await talk(options);
      await hum(pitch, seconds);
      return { isTold, ended: await first.ended, isAnother: first.thread !== voice.thread };
    }, QUESTION);
    assert.deepEqual(outcome, { isTold: true, ended: undefined, isAnother: true });
    await hears(page, ANSWER);
  });
}

const { SPEECH_URL } = process.env;
const skip = !SPEECH_URL && "it needs Whisper and Piper, and SPEECH_URL is not set";

test("Piper asks through the microphone, and Whisper hears the answer", { skip }, async (t) => {
  const ask = async (route: string, body: string | FormData) => {
    const response = await fetch(`${SPEECH_URL}/v1/audio/${route}`, { method: "POST", body });
    assert(response.ok, `${route}: ${response.status}`);
    return response;
  };
  const words = (text: string) => text.toLowerCase().match(/[a-z]+/g);
  await host.addAgent("real", models.url, SPEECH_URL);
  const said = await ask(
    "speech",
    JSON.stringify({ input: QUESTION.text, response_format: "pcm" }),
  );
  const question = fromPcm(Buffer.from(await said.arrayBuffer()), 24_000);

  const page = await openPage(t, padded(question, LEAD_IN_S));
  await connectTo(page, host, { transport: "webrtc" });
  const thread = await askAloud(page, "real");
  await inPage(page, () => recording.samples.slice(-recording.rate).every((it) => it < 0.02));

  const form = new FormData();
  form.set("file", new File([toWav(padded(trimmed(await played(page)), 0.25))], "answer.wav"));
  const { text } = await (await ask("transcriptions", form)).json();
  const [heard] = await host.transcript(thread);
  t.diagnostic(`the host heard "${heard}", and the page played "${text}"`);
  assert.deepEqual([words(heard), words(text)], [words(QUESTION.text), words(ANSWER.text)]);
});
