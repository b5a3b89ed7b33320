// A workspace with something on every page.

import type { Host } from "./host.ts";
import { addDeadLetters, addDocuments, call, enable, instructions, teach } from "./services.ts";
import type { Upstream } from "./upstream.ts";

const LONG = "a-name-that-goes-on-and-on-with-no-place-to-break-".repeat(2).replaceAll("-", "_");

/** Returns the addresses of a project that is shared with all, and of a thread in it. */
export async function furnish(host: Host, upstream: Upstream) {
  await host.addHelper(upstream.url);
  await host.enableProbe();
  await furnishServices(host, upstream);
  await host.api("POST", "/v1/users", {
    name: "grace.hopper@example.com",
    roles: { default: "admin" },
  });
  await host.api("PUT", "members/group:engineering", { role: "member" });
  await host.api("POST", "/v1/workspaces", { name: "support" });
  await host.api("POST", "tokens", {
    name: "laptop",
    role: "member",
    tools: ["time_*"],
    expires_in: 86_400,
  });

  await host.api("POST", "sandboxes", { drivers: ["js"], name: LONG.slice(0, 64) });

  const hosts = [new URL(upstream.url).host];
  await host.api("PUT", "secrets/VENDOR_KEY", { terms: { hosts }, value: "sk-of-the-vendor" });
  await host.api("PUT", "secrets/TRACKER", { terms: { hosts, personal: true, header: "x-key" } });
  const model = { provider: "openai", model: LONG, base_url: upstream.url, secret: "VENDOR_KEY" };
  await host.api("PUT", "models/smart", { ...model, fallbacks: ["scripted"] });
  await host.api("PUT", "budgets/team", { limit: 500, period: "monthly", warn: true });
  await host.api("PUT", "budgets/people", { limit: 0.5, period: "daily", person: "*" });

  await host.api("PUT", "triggers/digest", {
    cron: "0 9 29 2 *",
    zone: "Europe/Oslo",
    agent: "helper",
    message: "Sum up",
    paused: true,
  });
  await host.api("PUT", "triggers/inbox", {
    webhook: true,
    tool: "probe_echo",
    arguments: { value: 7 },
  });
  await host.api("POST", "triggers/inbox/run");

  await host.api("PUT", "policy/files_write", { policy: "ask" });
  await host.api("PUT", "policy/files_delete", { policy: "deny" });
  await host.fetch("POST", "tools/files_write", { path: "report.md", content: LONG });
  await host.fetch("POST", "tools/probe_call", { tool: "time_now" });

  const { id } = await host.api("POST", "projects", { name: "Kitchen", shared_with: ["*"] });
  await host.api("PUT", `files/plan.md?project=${id}`, new Blob(["# Shelves"]));
  await host.api("PUT", `files/${LONG}.txt`, new Blob(["Long"]));
  await host.api("PUT", "files/reports/may.csv", new Blob(["wood,price\noak,12\n"]));

  upstream.reply("Let me look.", { tool: "files_list", arguments: {} });
  upstream.reply(
    `You need **oak**.\n\n| part | count |\n|---|---|\n| shelf | 3 |\n\n\`\`\`python\nprint("${LONG}")\n\`\`\``,
    { tool: "files_write", arguments: { path: "list.txt", content: "3 oak shelves" } },
  );
  const thread = await host.converse("What wood do we need?", { status: "waiting", project: id });
  return { project: `/projects/${id}`, thread: `/chat/${thread}` };
}

async function furnishServices(host: Host, upstream: Upstream): Promise<void> {
  await enable(host, "knowledge", "memory", "skills");
  const documents = {
    "knowledge/joints.md": "# Joints\n\nGlue both cheeks.",
    [`knowledge/${LONG}.md`]: " ",
  };
  await addDocuments(host, documents, ["wood", LONG.slice(0, 64)]);
  await teach(host, upstream, {
    facts: [{ text: "Works in oak." }],
    lessons: ["Ask for the thickness before a cut list.", LONG],
  });
  await call(host, "memory", "remember", { fact: LONG });
  for (const body of ["Measure once.", `# Cut lists\n\nMeasure **twice**.\n\n${LONG}`]) {
    const files = [
      { path: "SKILL.md", text: instructions("cut-list", "Plans the cuts for a piece", body) },
      { path: `scripts/${LONG}.py`, text: "#!/usr/bin/env python3" },
    ];
    await call(host, "skills", "add", { files });
  }
  await addDeadLetters(host, { "ping.late": LONG });
}
