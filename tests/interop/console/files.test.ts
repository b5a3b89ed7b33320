import assert from "node:assert/strict";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import {
  chooseFiles,
  dialog,
  follow,
  loaded,
  pick,
  press,
  row,
  sees,
  submit,
  tick,
  visit,
} from "./harness/person.ts";
import { pngFile, textFile } from "./harness/samples.ts";

const host = await Host.start();
await host.addPerson("ada", "member");

test("a project is seen by another person only once it is shared", async (t) => {
  const page = await visit(t, host, "/projects");
  await press(page, "New project");
  await submit(page, "Save", { Name: "Kitchen" });
  await follow(page, "Kitchen");
  await loaded(page, "Kitchen");
  await chooseFiles(page, "Upload", [textFile("plan.txt", "Oak, not pine")]);
  await submit(page, "Upload");

  const hers = await visit(t, host, "/projects", { as: "ada" });
  await loaded(hers, "Projects and files");
  assert.equal(await row(hers, "Kitchen").count(), 0);
  await pick(page, "Kitchen", "Rename or share");
  await submit(page, "Save", { People: "ada" });
  await hers.reload();
  await follow(hers, "Kitchen");
  await press(hers, "plan.txt");
  await sees(dialog(hers), "Oak, not pine");
});

test("files are uploaded into a folder, previewed, downloaded and deleted", async (t) => {
  // It looks for files of the same names in a folder that is not there yet.
  const page = await visit(t, host, "/projects/workspace", { statuses: [404] });
  const picture = pngFile("50% grey #1?.png", 48);
  await chooseFiles(page, "Upload", [
    picture,
    textFile("prices.csv", 'wood,price\n"oak, oiled",12\n'),
    textFile("notes.md", "# Shelves\n\nThree of them."),
    textFile("raw.bin", "\0\x01\x02"),
    textFile("long.log", "a line\n".repeat(50_000)),
  ]);
  await submit(page, "Upload", { "Into the folder": "docs/a & b" });
  await follow(page, "docs");
  await follow(page, "a & b");

  const preview = async (name: string, check: () => Promise<unknown>) => {
    await press(page, name);
    await check();
    await page.keyboard.press("Escape");
    await dialog(page).waitFor({ state: "detached" });
  };
  await preview("prices.csv", async () => {
    await dialog(page).getByRole("cell", { name: "oak, oiled", exact: true }).waitFor();
    await inspect(page, "files-preview");
  });
  await preview("notes.md", () => dialog(page).getByRole("heading", { name: "Shelves" }).waitFor());
  await preview("raw.bin", () => sees(dialog(page), "No preview"));
  await preview("long.log", () => sees(dialog(page), "The first 256 KiB of 342 KiB"));
  await preview(picture.name, async () => {
    const image = dialog(page).getByRole("img", { name: picture.name });
    assert.equal(
      await image.evaluate((it: HTMLImageElement) => it.decode().then(() => it.naturalWidth)),
      48,
    );
  });

  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    pick(page, picture.name, "Download"),
  ]);
  assert.deepEqual(await buffer(await saved.createReadStream()), picture.buffer);

  await follow(page.getByRole("navigation", { name: "Folder" }), "Files");
  await pick(page, "docs", "Delete");
  await submit(page, "Delete");
  assert.equal((await host.fetch("GET", "files/docs")).status, 404);
});

test("an upload replaces a file only when it is told to", async (t) => {
  await host.api("PUT", "files/keep.txt", new Blob(["old"]));
  const stored = async () => (await host.fetch("GET", "files/keep.txt")).text();
  const page = await visit(t, host, "/projects/workspace");
  await chooseFiles(page, "Upload", [textFile("keep.txt", "new")]);
  await press(dialog(page), "Upload");
  await sees(page.getByRole("alert"), "is there already");
  assert.equal(await stored(), "old");
  await tick(page, "Replace files of the same name");
  await submit(page, "Upload");
  assert.equal(await stored(), "new");
});
