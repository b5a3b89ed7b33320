// Every server scenario of the official conformance suite, on each revision that it applies to.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { excusedChecks, excusedScenarios } from "./excused.ts";
import { addTool, listen } from "./host.ts";
import { tokenProxy } from "./proxy.ts";

type Check = {
  id: string;
  status: "SUCCESS" | "FAILURE" | "WARNING" | "SKIPPED" | "INFO";
  errorMessage?: string;
};

for (const revision of ["2025-06-18", "2025-11-25", "2026-07-28"]) {
  test(`conformance to ${revision}`, async (t) => {
    const scenarios = await runSuite(t, revision);
    assert(scenarios.has("tools-list"), "the suite did not run");
    for (const [scenario, checks] of scenarios) {
      await t.test(scenario, (t) => judge(t, scenario, checks));
    }
  });
}

/** The checks of each scenario. The suite's own verdict leaves out those it does not yet score. */
async function runSuite(t: TestContext, revision: string): Promise<Map<string, Check[]>> {
  const proxy = tokenProxy(async ({ headers }) => {
    // The suite wants a tool to change the list of tools. In Tenon only an operator can.
    if (headers["mcp-name"] === "test_trigger_tool_change") await addTool();
  });
  const url = await listen(proxy);
  t.after(() => proxy.close().closeAllConnections());
  const results = await mkdtemp(join(tmpdir(), "conformance-"));
  t.after(() => rm(results, { recursive: true }));

  const selection = ["--suite=all", `--spec-version=${revision}`];
  const suite = spawn("conformance", ["server", `--url=${url}`, "-o", results, ...selection], {
    stdio: ["ignore", "ignore", "inherit"],
    signal: t.signal,
  });
  await once(suite, "exit");

  const scenarios = new Map<string, Check[]>();
  for (const folder of await readdir(results)) {
    const scenario = folder.replace(/^server-(.+)-\d{4}-\d\d-\d\dT.*$/, "$1");
    const checks = await readFile(join(results, folder, "checks.json"), "utf8");
    scenarios.set(scenario, JSON.parse(checks));
  }
  return scenarios;
}

/** A warning fails too, and so does an excuse for something that passes. */
function judge(t: TestContext, scenario: string, checks: Check[]): void {
  const isFault = ({ status }: Check) => status === "FAILURE" || status === "WARNING";

  const reason = excusedScenarios.get(scenario);
  if (reason) {
    assert(checks.some(isFault), "this passes now: take it out of excused.ts");
    t.skip(reason);
    return;
  }
  const faults = [];
  for (const check of checks) {
    const reason = excusedChecks.get(check.id);
    if (reason && check.status === "SUCCESS") faults.push(`${check.id}: passes, yet is excused`);
    else if (reason) t.diagnostic(`excused ${check.id}: ${reason}`);
    else if (isFault(check)) faults.push(`${check.id}: ${check.errorMessage}`);
  }
  assert.deepEqual(faults, []);
  assert(
    checks.some(({ status }) => status === "SUCCESS"),
    `nothing was checked: ${JSON.stringify(checks)}`,
  );
}
