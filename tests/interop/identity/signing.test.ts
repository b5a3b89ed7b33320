// The Python in docs/identity.md, as a reader would copy it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Host, run, setting } from "./host.ts";

test("the documented Python signs a request, which works once and unchanged", async (t) => {
  const page = await readFile(setting("IDENTITY_DOC"), "utf8");
  const snippet = page.match(/^## Signed requests$.*?^```python$(.*?)^```$/ms)?.[1];
  assert(snippet, "the page has no Python under “Signed requests”");
  const program = `${snippet}
import os, sys
print(authorization(*sys.argv[1:4], os.fsencode(sys.argv[4])), end="")`;

  const host = await Host.start(t);
  const key = await host.tenon(["token", "create", "--role=member", "--signing"]);
  const target = "/v1/workspaces/default/tools/files_write?logs=true";
  const body = JSON.stringify({ path: "tea.txt", content: "thé à 🍵" });
  const sign = async () =>
    (await run("python3", ["-c", program, key, "POST", target, body])).stdout;
  const send = async (authorization: string, body: string) =>
    (await fetch(host.url + target, { method: "POST", headers: { authorization }, body })).status;

  const authorization = await sign();
  assert.equal(await send(authorization, body), 200);
  assert.equal(await send(authorization, body), 401);
  assert.equal(await send(await sign(), body.replace("thé", "café")), 401);
  assert.equal(await host.tenon(["files", "get", "tea.txt"]), "thé à 🍵");
});
