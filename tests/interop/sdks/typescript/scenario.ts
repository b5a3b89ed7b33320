/** The scenario of ../README.md, with `@tenon/client`. */

import { ConnectionError, type StreamEvent, Tenon, TenonError } from "@tenon/client";

function variable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set`);
  return value;
}

const [url, token] = [variable("TENON_URL"), variable("TENON_TOKEN")];
const tenon = new Tenon({ url, token });
const workspace = tenon.workspace(variable("TENON_WORKSPACE"));
const asAdmin = new Tenon({ url, token: variable("TENON_ADMIN_TOKEN") }).workspace(workspace.name);
const { tools, files } = workspace;

function report(step: string, seen: object): void {
  console.log(JSON.stringify({ step, ...seen }));
}

async function identity(client: Tenon) {
  const me = await client.me();
  return { role: me.roles[workspace.name], host_admin: me.host_admin };
}

async function failure(call: Promise<unknown>): Promise<object> {
  try {
    return { succeeded: await call };
  } catch (error) {
    if (error instanceof ConnectionError) return { error: "connection" };
    if (!(error instanceof TenonError)) throw error;
    return { code: error.code, status: error.status, reason: error.reason ?? null };
  }
}

async function download(path: string): Promise<string> {
  return (await files.get(path)).text();
}

/** Says `text` in a new thread, and reports the turn under the thread's title. */
async function say(
  title: string,
  text: string,
  react?: (event: StreamEvent, thread: string) => Promise<void>,
): Promise<string> {
  const thread = await workspace.agent("helper").start({ title });
  const events: string[] = [];
  const results: string[] = [];
  let [streamed, reply, status] = ["", "", ""];
  for await (const event of thread.chat(text)) {
    if (event.id !== undefined) events.push(`${event.id} ${event.type}`);
    if (event.type === "delta") streamed += event.text;
    if (event.type === "reset") streamed = "";
    if (event.type === "run_ended") status = event.run.status;
    if (event.type === "message") {
      const { role, parts } = event.message;
      const said = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
      if (role === "assistant") reply = said;
      for (const part of parts) {
        if (part.type === "tool_result") results.push(`${part.name} ${part.status}`);
      }
    }
    await react?.(event, thread.id);
  }
  report(title, { events, streamed, reply, results, status });
  return thread.id;
}

report("me", await identity(tenon));

let asked = 0;
const renewing = new Tenon({ url, token: () => (++asked === 1 ? "stale" : token) });
report("refresh", { role: (await identity(renewing)).role, asked });

const names = (await tools.list()).map(({ name }) => name).filter((it) => it.startsWith("time_"));
const tokyo = await tools.call("time_convert", { time: "2025-03-09T12:00:00Z", to: "Asia/Tokyo" });
report("tools", { names, time: (tokyo.result as { time: string }).time });

report("not_found", await failure(tools.call("time_nwo")));
report("invalid", await failure(tools.call("time_between")));
report("tool_failed", await failure(tools.call("files_read", { path: "absent.txt" })));

const path = "notes/50% a+b #1? é&.txt";
const notes = async () => (await files.list("notes")).map(({ name }) => name);
const { size } = await files.put(path, "héllo");
const [before, text] = [await notes(), await download(path)];
await files.delete(path);
report("files", { size, before, text, after: await notes() });

const chat = await say("chat", "What time is it in Tokyo?");
await say("approval", "What day is tomorrow?", async (event) => {
  if (event.type === "approval_requested") await asAdmin.approvals.approve(event.approval.id);
});
await say("resume", "Count to six.");
await say("lost_send", "Only once.");

const broken = await failure(tools.call("files_write", { path: "once.txt", content: "once" }));
report("broken_call", { ...broken, text: await download("once.txt") });

await tools.call("files_write", { path: "later.txt", content: "later" });
report("throttled", { text: await download("later.txt") });

let cancelling: Promise<unknown> | undefined;
await say("cancel", "Go on for ever.", async (event, thread) => {
  if (event.type === "delta") cancelling ??= workspace.thread(thread).cancel();
  await cancelling;
});

const titles: string[] = [];
const roles: string[] = [];
for await (const { title } of workspace.threads({ pageSize: 2 })) titles.push(title);
for await (const { role } of workspace.thread(chat).messages({ pageSize: 2 })) roles.push(role);
report("paging", { titles, roles });
