import assert from "node:assert/strict";
import { test } from "node:test";
import { Host } from "./harness/host.ts";
import { inspect } from "./harness/inspect.ts";
import {
  chooseFiles,
  dialog,
  follow,
  pick,
  press,
  row,
  sees,
  submit,
  visit,
} from "./harness/person.ts";
import { folderOf, textFile, zipFile } from "./harness/samples.ts";
import { call, enable, instructions } from "./harness/services.ts";

const host = await Host.start();
await host.addPerson("mia", "member");
await enable(host, "skills");

test("an admin adds a SKILL.md, an archive and a folder of skills", async (t) => {
  const page = await visit(t, host, "/skills", { statuses: [400] });
  const choose = "Choose a SKILL.md or a ZIP";
  await press(page, "Add skill");
  await chooseFiles(page, choose, [textFile("SKILL.md", "No front matter")]);
  await press(dialog(page), "Add");
  await sees(dialog(page).getByRole("alert"), "SKILL.md");
  await inspect(page, "skills-add");
  await chooseFiles(page, choose, [
    textFile("SKILL.md", instructions("cut-list", "Plans cuts", "Measure once.")),
    zipFile("café.zip", "café/SKILL.md", instructions("café", "Brews", "Boil water.")),
  ]);
  await submit(page, "Add");
  await follow(page, "café");
  await sees(page, "Boil water.");

  await follow(page.getByRole("main"), "Skills");
  await press(page, "Add skill");
  const folder = await folderOf(t, "all", {
    "cut-list/SKILL.md": instructions("cut-list", "Plans cuts well", "Measure twice."),
    "cut-list/scripts/plan.py": "#!/usr/bin/env python3\nprint('oak')",
    "cut-list/long.txt": `${"A line of a long reference.\n".repeat(1200)}The end.`,
    "broken/SKILL.md": "No front matter",
  });
  await chooseFiles(page, "Choose a folder", folder);
  await press(dialog(page), "Add");
  await row(dialog(page), "all/broken").waitFor();
  await sees(dialog(page), "Added cut-list, version 2");
});

test("a member reads a skill, its files and its versions, and can change nothing", async (t) => {
  const page = await visit(t, host, "/skills?add=1", { as: "mia" });
  await row(page, "cut-list", "Plans cuts well").waitFor();
  assert.equal(await page.getByRole("main").getByRole("button").count(), 0);
  await follow(page, "cut-list");
  await sees(page, "Measure twice.");
  await press(page, "View scripts/plan.py");
  await sees(dialog(page), "print('oak')");
  await inspect(page, "skill-file");
  await press(page, "Close");
  await press(page, "View long.txt");
  await press(dialog(page), "Show more");
  await sees(dialog(page), "The end.");
  await press(page, "Close");
  await press(page, "Show version 1");
  await sees(page, "Measure once.");
  await sees(page, "Agents get version 2");
  assert.equal(await page.getByRole("button", { name: /Activate|Actions for/ }).count(), 0);
});

test("an admin goes back to an earlier version, and removes a skill", async (t) => {
  // What the page has on screen may be read once more before it leaves the removed skill.
  const page = await visit(t, host, "/skills/cut-list", { statuses: [404] });
  await press(page, "Activate version 1");
  await row(page, "Version 1", "Active").waitFor();
  assert.match((await call(host, "skills", "load", { name: "cut-list" })).instructions, /once/);
  await pick(page, "cut-list", "Remove");
  await submit(page, "Remove");
  await row(page, "café").waitFor();
  assert.equal(await row(page, "cut-list").count(), 0);
});
