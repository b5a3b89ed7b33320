import assert from "node:assert/strict";
import { test } from "node:test";
import { openTab } from "./harness/browser.ts";
import { Host } from "./harness/host.ts";
import { account, loaded, sees, visit } from "./harness/person.ts";
import { until } from "./harness/until.ts";
import { Upstream } from "./harness/upstream.ts";

const upstream = await Upstream.start();
const host = await Host.start();

const skip = process.env.TENON_CONSOLE_DIR
  ? "a host compresses only the console that it embeds"
  : false;

test("the first load, up to a signed-in page, is under 300 KB", { skip }, async (t) => {
  const page = await openTab(t, host.url);
  const network = await page.context().newCDPSession(page);
  await network.send("Network.enable");
  let bytes = 0;
  network.on("Network.loadingFinished", ({ encodedDataLength }) => {
    bytes += encodedDataLength;
  });
  await page.goto(host.firstLink);
  await account(page, "administrator").waitFor();
  await loaded(page, /./);
  await page.waitForLoadState("networkidle");
  t.diagnostic(`${bytes} bytes were transferred, with their headers`);
  assert(bytes > 0 && bytes < 300_000);
});

const MESSAGES = 5000;

/**
 * An OpenAI client may bring a whole conversation along. The host keeps that as a thread when its
 * run has to wait for a person, which is far cheaper than thousands of runs.
 */
async function longThread(): Promise<string> {
  await host.addHelper(upstream.url);
  await host.api("PUT", "policy/time_now", { policy: "ask" });
  upstream.reply("The last word.", { tool: "time_now", arguments: {} });
  const messages = Array.from({ length: MESSAGES + 1 }, (_, n) =>
    n % 2
      ? { role: "assistant", content: `**Answer ${n}.**\n\n${"- One more point\n".repeat(n % 7)}` }
      : { role: "user", content: `Question ${n}?` },
  );
  await host.fetch("POST", "openai/chat/completions", { model: "agent:helper", messages });
  const [thread] = (await host.api("GET", "threads")).threads;
  assert(thread.last_event > MESSAGES);
  return thread.id;
}

/** Runs in the page. Scrolls by `pixels` in each frame, and gives the frames' times and the most elements. */
async function scroll(list: Element, { pixels, frames }: { pixels: number; frames: number }) {
  const times: number[] = [];
  let elements = 0;
  let last = await new Promise(requestAnimationFrame);
  while (times.length < frames) {
    list.scrollTop += pixels;
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
    elements = Math.max(elements, list.getElementsByTagName("*").length);
  }
  return { times: times.sort((a, b) => a - b), elements };
}

test("a thread of 5,000 messages keeps few elements, and scrolls to its first message", async (t) => {
  const page = await visit(t, host, `/chat/${await longThread()}`);
  const list = page.getByRole("region", { name: "Messages" });
  await sees(list, "The last word.");
  const measure = async (what: string, pixels: number) => {
    const { times, elements } = await list.evaluate(scroll, { pixels, frames: 200 });
    const [median, p95, worst] = [100, 190, 199].map((rank) => times[rank].toFixed(1));
    t.diagnostic(
      `${what}: frames of ${median} ms (median), ${p95} (p95), ${worst} (worst); ${elements} elements`,
    );
    assert(elements < 1000);
  };

  await list.hover();
  await page.mouse.wheel(0, -400);
  await measure("up from the end", -100);
  await until("the first message is in sight", async () => {
    await list.evaluate((element) => element.scrollTo(0, 0));
    return list.getByText("Question 0?").isVisible();
  });
  await measure("down, with all of it loaded", 100);
});
