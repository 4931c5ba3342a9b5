import assert from "node:assert/strict";
import { dirname, join } from "pathe";
import { ROOT, sourceFiles } from "../scripts/source_files.ts";

/** From the top down: a folder imports only from itself and from those after it, so there is no cycle between them. */
const FEATURES = "redact compact cost handoff write recall archive pick fork plan log find read agents";
const FOUNDATIONS = "secrets settings storage model tokens jsonl";
const FOLDERS = [
  "porcelain/",
  ...`${FEATURES} ${FOUNDATIONS}`.split(" ").map((name) => `plumbing/${name}/`),
  "plumbing/second_thread.ts",
  "plumbing/errors.ts",
];

const depthOf = (path: string) => FOLDERS.findIndex((folder) => path.startsWith(folder));
const codeOf = (path: string) => Deno.readTextFileSync(join(ROOT, path)).replace(/\/\*\*[^]*?\*\/|^\s*\/\/.*/gm, "");
const importsOf = (path: string) =>
  [...codeOf(path).matchAll(/(?:from |import\(|import )"(\.[^"]+\.ts)"/g)].map(([, to]) => join(dirname(path), to));
const FILES = sourceFiles("plumbing", "porcelain");

Deno.test("every file is in one of the layers", () => {
  assert.deepEqual(FILES.filter((path) => depthOf(path) < 0), []);
});

Deno.test("imports point only downward", () => {
  assert.deepEqual(
    FILES.flatMap((path) =>
      importsOf(path).filter((to) => depthOf(to) < depthOf(path)).map((to) => `${path} -> ${to}`)
    ),
    [],
  );
});

Deno.test("nothing outside an agent's folder reaches into it, or asks which agent it has", () => {
  const folderOf = (path: string) => /^plumbing\/agents\/(?!shared\/)(\w+)\//.exec(path)?.[1];
  for (const path of FILES.filter((path) => path !== "plumbing/agents/mod.ts")) {
    for (const to of importsOf(path)) assert(!folderOf(to) || folderOf(to) === folderOf(path), `${path} -> ${to}`);
    if (!folderOf(path)) {
      assert.doesNotMatch(codeOf(path), /(=== |!== |case )"(claude|codex|pi|cursor|opencode|copilot)"/, path);
    }
  }
});

Deno.test("plumbing never prints, prompts or exits", () => {
  for (const path of sourceFiles("plumbing")) {
    assert.doesNotMatch(codeOf(path), /console\.|Deno\.(stdout|stderr|stdin|exit)/, path);
  }
});

Deno.test("one file imports a path library, so that a backslash is a separator on Windows alone", () => {
  const importers = FILES.filter((path) => /"(pathe|path-browserify|node:path)"/.test(codeOf(path)));
  assert.deepEqual(importers, ["plumbing/storage/paths.ts"]);
});
