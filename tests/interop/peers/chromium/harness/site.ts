// An empty page on an origin of its own, and the client's source with its types stripped.

import { readFile } from "node:fs/promises";
import { stripTypeScriptTypes } from "node:module";
import { join } from "node:path";
import { serve } from "./loopback.ts";
import { setting } from "./settings.ts";

/** As strict about scripts and media as the console's. */
const POLICY =
  "default-src 'none'; script-src 'self'; connect-src http://127.0.0.1:* ws://127.0.0.1:*";
const PAGE = `<!doctype html><title>A peer</title><script type="module" src="/page.ts"></script>`;

export const SITE = await serve(async (request, response) => {
  const path = request.url ?? "";
  response.setHeader("content-security-policy", POLICY);
  if (!/^\/[\w/]+\.[jt]s$/.test(path)) {
    return void response.setHeader("content-type", "text/html").end(PAGE);
  }
  const folder = path === "/page.ts" ? import.meta.dirname : join(setting("SDKS"), "js/src");
  const source = await readFile(join(folder, path), "utf8");
  response.setHeader("content-type", "text/javascript").end(stripTypeScriptTypes(source));
});
