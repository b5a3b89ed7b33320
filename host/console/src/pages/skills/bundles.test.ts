import { expect, test } from "vitest";
import { argumentsFor, bundleOfFile, bundlesOfFolder } from "./bundles.ts";

function folder(...paths: string[]): File[] {
  return paths.map((path) => Object.assign(new File(["a"], "a"), { webkitRelativePath: path }));
}

test.each([
  [["one/SKILL.md", "one/examples/SKILL.md", "one/.env"], { one: 2 }],
  [
    ["all/a/skill.md", "all/a/x.py", "all/ab/SKILL.md", "all/README.md"],
    { "all/a": 2, "all/ab": 1 },
  ],
  [[".claude/notes.md", ".claude/node_modules/SKILL.md"], { ".claude": 1 }],
])("the folder %j holds %j", (paths, expected) => {
  const bundles = bundlesOfFolder(folder(...paths));
  expect(Object.fromEntries(bundles.map((it) => [it.source, it.files.length]))).toEqual(expected);
});

test("an archive is told from instructions by its bytes, whatever it is called", async () => {
  const of = (text: string, name: string) => argumentsFor(bundleOfFile(new File([text], name)));
  expect(await of("PK", "pdf.skill")).toEqual({ archive: "UEs=" });
  expect(await of("é", "SKILL (1).md")).toEqual({ files: [{ path: "SKILL.md", base64: "w6k=" }] });
});
