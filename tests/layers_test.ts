import assert from "node:assert/strict";
import { dirname, join } from "pathe";
import { ROOT, sourceFiles } from "../scripts/source_files.ts";

/** A folder imports only from itself and from those before it. Their order is the story of a trim. */
const LAYERS = [
  "errors.ts second_thread.ts jsonl/ tokens/ model/ storage/ settings/ secrets/", // The foundations
  "agents/ read/ find/", // What a session is, and where
  "log/ plan/ fork/", // What an edit makes of it
  "pick/", // Which edits to make
  "archive/ recall/ write/", // Keeping the source, and then publishing the fork
  "handoff/ cost/ compact/ redact/", // What is built on a trim
];
const FOLDERS = [...LAYERS.join(" ").split(" ").map((name) => `plumbing/${name}`), "porcelain/"];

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
      importsOf(path).filter((to) => depthOf(to) > depthOf(path)).map((to) => `${path} -> ${to}`)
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

Deno.test("plumbing loads Node's modules only when it needs them, as each adds milliseconds to every command", () => {
  assert.deepEqual(sourceFiles("plumbing").filter((path) => /^import (?!type)[^;]*"node:/m.test(codeOf(path))), []);
});

Deno.test("no imports run in a circle inside an agent's folder, not even those of types", () => {
  const files = FILES.filter((path) => path.startsWith("plumbing/agents/"));
  const imports = new Map(files.map((path) => [path, importsOf(path)]));
  const isInCircle = (path: string) => {
    const reached = new Set(imports.get(path));
    // The loop also visits the files that it adds.
    for (const file of reached) imports.get(file)?.forEach((next) => reached.add(next));
    return reached.has(path);
  };
  assert.deepEqual(files.filter(isInCircle), []);
});
