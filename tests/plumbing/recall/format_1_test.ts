// What pare 0.1 stored must open for good. testdata/README.md says how these files were made.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { join } from "pathe";
import { ROOT } from "../../../scripts/source_files.ts";
import { pare, pareJson, succeeded } from "../../support/run_pare.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { readRecords } from "../../support/story.ts";
import { bytesOf, STATE } from "../storage/setup.ts";
import { age, cleanUp, held, recalledFrom } from "./setup.ts";

const FIXTURE = join(ROOT, "testdata/format-1");
const [SOURCE, FORK] = ["5b1f0c3e-7a42-4d19-9c6e-2f8d41a7b9e0", "83915458-27ce-4413-a8cc-7ed44b7a1fdb"];
const SNAPSHOT = "20270102-123209-b44ad9";
const PLACES = { sessions: ".claude/projects/shop", export: "export", state: STATE };

/** Puts the files into a home. The log and the snapshot's label have paths, which must then lead there. */
function oldHome(home: Scratch) {
  for (const [folder, place] of Object.entries(PLACES)) {
    for (const name of readdirSync(join(FIXTURE, folder), { recursive: true })) {
      const path = join(FIXTURE, folder, `${name}`);
      if (!statSync(path).isFile()) continue;
      const text = readFileSync(path, "latin1"), own = Buffer.from(home.path).toString("latin1");
      home.write(
        `${place}/${name}`,
        Buffer.from(folder === "state" ? text.replaceAll("/home/user", own) : text, "latin1"),
      );
    }
  }
  const [source, fork] = [SOURCE, FORK].map((id) => home.join(PLACES.sessions, `${id}.jsonl`));
  return { source, fork, exported: home.join("export/fork.jsonl") };
}

Deno.test("every reference of 0.1's forks gives a result of the source, from that or from the snapshot", async () => {
  using home = scratch();
  const { source, fork, exported } = oldHome(home);
  const results = JSON.stringify(readRecords(source).map(({ message }) => message?.content));
  for (const path of [fork, exported]) {
    const records = await recalledFrom(home, path);
    assert.ok(records.length > 10);
    for (const { blocks } of records) assert.ok(results.includes(JSON.stringify(blocks.at(-1).text)));
    assert.match(succeeded(await pare(["fsck", path], { home })), /no faults/);
  }
});

Deno.test("0.1's snapshot is listed, rolled back byte for byte, and undone", async () => {
  using home = scratch();
  const { fork } = oldHome(home), trimmed = bytesOf(fork);
  assert.deepEqual((await pareJson(["rollback", "--list"], { home })).map(({ id, path }) => [id, path]), [[
    SNAPSHOT,
    fork,
  ]]);
  const { snapshot, warnings } = await pareJson(["rollback", SNAPSHOT], { home });
  const original = gunzipSync(readFileSync(join(FIXTURE, `state/snapshots/${SNAPSHOT}.jsonl.gz`)));
  assert.deepEqual([bytesOf(fork), warnings], [new Uint8Array(original), []]);
  await pareJson(["rollback", snapshot], { home });
  assert.deepEqual(bytesOf(fork), trimmed);
});

Deno.test("gc gives 0.1's forks their archive, and keeps an old snapshot for as long as one recalls from it", async () => {
  using home = scratch();
  const { source, fork, exported } = oldHome(home);
  const recallAll = () => Promise.all([fork, exported].map((path) => recalledFrom(home, path))),
    before = await recallAll();
  age(home, 31);
  assert.equal((await pareJson(["gc"], { home })).adopted.length, 2);
  cleanUp(source);
  assert.deepEqual((await pareJson(["gc"], { home })).freed, []);
  assert.deepEqual(await recallAll(), before);
  cleanUp(fork);
  assert.deepEqual((await pareJson(["gc"], { home })).freed.map(({ id }) => id), [SNAPSHOT]);
  cleanUp(exported);
  await pareJson(["gc"], { home });
  assert.deepEqual(held(home), []);
});
