/** Never run: `npm run typecheck` fails if a wrong request becomes acceptable. */

import type { Schemas, Tenon } from "../src/index.ts";

export async function wrongRequests(tenon: Tenon): Promise<Schemas["Thread"]> {
  const workspace = tenon.workspace();
  // @ts-expect-error: there is no such route
  await tenon.request("GET", "/v1/nothing");
  // @ts-expect-error: the route does not take this method
  await tenon.request("DELETE", "/v1/me");
  // @ts-expect-error: the path needs its id
  await workspace.request("GET", "/threads/{id}");
  // @ts-expect-error: the body is missing
  await workspace.request("POST", "/threads", {});
  // @ts-expect-error: the body has no agent
  await workspace.request("POST", "/threads", { body: { title: "" } });
  // @ts-expect-error: the route takes no body
  await workspace.request("GET", "/threads", { body: {} });
  // @ts-expect-error: a limit is a number
  await workspace.request("GET", "/threads", { query: { limit: "1" } });
  // @ts-expect-error: the query needs its URL
  await tenon.request("GET", "/v1/catalog");
  // @ts-expect-error: a file's body is bytes
  await workspace.request("PUT", "/files/{path}", { path: { path: "a" }, body: {} });
  // @ts-expect-error: the answer is a page, and not a thread
  return workspace.request("GET", "/threads");
}
