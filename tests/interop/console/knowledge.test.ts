import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import { serve } from "./harness/loopback.ts";
import {
  button,
  chooseFiles,
  dialog,
  field,
  fill,
  pick,
  press,
  row,
  sees,
  submit,
  tick,
  visit,
} from "./harness/person.ts";
import { folderOf, pdfFile, textFile } from "./harness/samples.ts";
import { addDocuments, call, enable } from "./harness/services.ts";

const host = await Host.start();
await host.addPerson("mia", "member");

const site = await serve((request, response) => {
  response.writeHead(request.url === "/finishes.md" ? 200 : 404, { "content-type": "text/plain" });
  response.end("# Finishes\n\nLinseed oil dries slowly.");
});
/** It takes glue and adhesives for one thing, and all else for another. */
const embedder = await serve(async (request, response) => {
  const { input } = (await json(request)) as { input: string[] };
  const data = input.map((text, index) => ({
    index,
    embedding: /glue|adhesive/i.test(text) ? [1, 0] : [0, 1],
  }));
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ data, usage: { prompt_tokens: 1, total_tokens: 1 } }));
});

test("a service that is not enabled says so, and an admin enables it from its page", async (t) => {
  const hers = await visit(t, host, "/knowledge", { as: "mia" });
  await sees(hers, "An admin of this workspace can enable it");
  assert.equal(await hers.getByRole("main").getByRole("button").count(), 0);

  const page = await visit(t, host, "/knowledge");
  await sees(page, "The knowledge service is not enabled");
  await inspect(page, "knowledge-absent");
  await press(page, "Enable knowledge");
  await submit(page, "Allow and enable");
  await sees(page, "No documents yet");
  await sees(page, "None, so a search goes by words alone");
  await press(page, "Add documents");
  await sees(dialog(page), "URLs need the plugin fetch");
  await inspect(page, "knowledge-add-empty");
});

test("a member adds files, a folder and URLs, of which each fails alone", async (t) => {
  await enable(host, "documents");
  await host.api("POST", "plugins/fetch", {
    grant: { files: "write", hosts: [new URL(site).host] },
  });
  const page = await visit(t, host, "/knowledge", { as: "mia" });
  await press(page, "Add documents");
  await chooseFiles(page, "Choose files", [
    pdfFile("saws.pdf", "A ripsaw cuts along the grain."),
    textFile("blank.txt", " "),
  ]);
  const folder = await folderOf(t, "shop", {
    "joints/tenon.md": "# Tenons\n\n## Fitting\n\nSpread the glue on both cheeks.",
    ".drafts/secret.md": "Hidden",
    "photo.jpg": "Not read",
  });
  await chooseFiles(page, "Choose a folder", folder);
  await sees(dialog(page), "Passed over: 2");
  await fill(dialog(page), {
    "URLs, or paths in the workspace": `${site}/finishes.md\n\n${site}/gone\nabsent.md`,
    Tags: "Hand tools, wood",
  });
  await inspect(page, "knowledge-add");
  await press(dialog(page), "Add");
  await row(dialog(page), "absent.md").waitFor();
  await sees(dialog(page), "Added 5 documents");
  await inspect(page, "knowledge-refused");
  await submit(page, "Done");

  await row(page, "knowledge/shop/joints/tenon.md", "Ready", "hand tools, wood", "mia").waitFor();
  await row(page, "Finishes", "Ready").waitFor();
  await row(page, "blank.txt", "Failed", "It has no text").waitFor();
  await row(page, "/gone", "Failed", "404").waitFor();
  await sees(page.getByRole("status"), "3 ready");
  await inspect(page, "knowledge-documents");
  const { entries } = await host.api("GET", "files/knowledge/shop");
  assert.deepEqual(
    entries.map(({ name }: { name: string }) => name),
    ["joints"],
  );
  await tick(page, "Failed");
  await row(page, "Ready").first().waitFor({ state: "detached" });
});

test("a search cites the source, the headings and the page, by words or by meaning", async (t) => {
  const page = await visit(t, host, "/knowledge?tab=search", { as: "mia" });
  const search = async (values: Record<string, string>) => {
    await fill(page, values);
    await press(page, "Search");
  };
  await search({ "Question or words": "ripsaw" });
  await sees(page.getByRole("article", { name: "Page 1" }), "knowledge/saws.pdf");
  await sees(page, "1 passage, by words");
  assert(await field(page, "Search by").isDisabled());
  await search({ "Only with these tags": "metal" });
  await sees(page, "No passage fits");

  await host.api("PUT", "models/embedder", { provider: "openai", model: "e", base_url: embedder });
  await sees(page.getByRole("status"), "embedder");
  await page.getByText(/\d embedded/).waitFor({ state: "detached" });
  await search({
    "Question or words": "adhesive",
    "Only with these tags": "hand tools",
    "Search by": "Meaning",
  });
  await sees(page, "by meaning");
  await sees(page.getByRole("article").first(), "Tenons › Fitting");
  await inspect(page, "knowledge-search");
});

test("a document is tagged, read again and removed, and others' changes show as they happen", async (t) => {
  const page = await visit(t, host, "/knowledge", { as: "mia" });
  const source = "knowledge/blank.txt";
  await host.api("PUT", `files/${source}`, new Blob(["Now it has words."]));
  await pick(page, source, "Read again");
  await row(page, source, "Ready").waitFor();
  await pick(page, source, "Change tags");
  await submit(page, "Save", { Tags: "hand tools, notes" });
  await page.getByRole("searchbox", { name: "Filter by a tag" }).fill("notes");
  await row(page, "saws.pdf").waitFor({ state: "detached" });
  await pick(page, source, "Remove");
  await submit(page, "Remove");
  await sees(page, "No document matches");

  await addDocuments(host, { "late.md": "Late news" }, ["notes"]);
  await row(page, "late.md", "Ready").waitFor();
});

test("a copy of the service has documents of its own", async (t) => {
  await host.api("POST", "plugins/legal", { plugin: "knowledge" });
  const page = await visit(t, host, "/knowledge");
  await fill(page, { Service: "legal" });
  await sees(page, "No documents yet");
  await sees(page, "It has not been granted all that it asks for");
  await inspect(page, "knowledge-copy");
  assert.equal((await call(host, "legal", "status")).ready, 0);
});

test("a tag is found beyond the first page, and a long list comes a page at a time", async (t) => {
  for (let n = 100; n <= 204; n++) await host.api("PUT", `files/a/${n}.md`, new Blob(["Oak"]));
  await call(host, "knowledge", "add", { sources: ["a"] });
  const page = await visit(t, host, "/knowledge?tag=notes");
  await row(page, "late.md").waitFor();
  await page.getByRole("searchbox").fill("");
  await press(page, "Show more");
  await row(page, "a/204.md").waitFor();
  assert.equal(await button(page, "Show more").count(), 0);
});
