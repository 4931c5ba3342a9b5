// What earlier releases stored must open for good. testdata/README.md says how these files were made.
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
import { age, cleanUp, held, offeredIn, recalled, recalledFrom, trim } from "./setup.ts";

const FIXTURE = join(ROOT, "testdata/format-1");
const [SOURCE, FORK] = ["5b1f0c3e-7a42-4d19-9c6e-2f8d41a7b9e0", "83915458-27ce-4413-a8cc-7ed44b7a1fdb"];
const SNAPSHOT = "20270102-123209-b44ad9";
const PLACES = { sessions: ".claude/projects/shop", export: "export", state: STATE };

/** Puts the files into a home. The log and the snapshot's label have paths, which must then lead there. */
function unpack(home: Scratch, fixture: string, places: Record<string, string>) {
  for (const [folder, place] of Object.entries(places)) {
    for (const name of readdirSync(join(fixture, folder), { recursive: true })) {
      const path = join(fixture, folder, `${name}`);
      if (!statSync(path).isFile()) continue;
      const text = readFileSync(path, "latin1"), own = Buffer.from(home.path).toString("latin1");
      home.write(
        `${place}/${name}`,
        Buffer.from(
          folder === "state" && !path.endsWith("session.jsonl") ? text.replaceAll("/home/user", own) : text,
          "latin1",
        ),
      );
    }
  }
}

function oldHome(home: Scratch) {
  unpack(home, FIXTURE, PLACES);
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

function archiveHome(home: Scratch) {
  unpack(home, join(ROOT, "testdata/archive-1"), {
    claude: PLACES.sessions,
    pi: ".pi/agent/sessions/shop",
    state: STATE,
  });
  const [edited, last, inClaude, inPi] = ["4d3f9f31", "3eee5174", "7d2e4b60", "0199c1de"].map((id) =>
    home.join(home.files().find((file) => file.includes(id))!)
  );
  return { edited, last, inClaude, inPi };
}

const SAMPLE = JSON.stringify(readRecords(join(ROOT, "testdata/sample.jsonl")).map(({ message }) => message?.content));

Deno.test("forks recall from the archive of format 1, before and after a new trim, a copy and a gc", async () => {
  using home = scratch();
  const { edited, last } = archiveHome(home), before = await recalledFrom(home, last);
  const steps = before.filter(({ blocks }) => blocks), ranges = before.filter(({ text }) => text);
  assert.ok(steps.length > 3 && steps.every(({ blocks }) => SAMPLE.includes(JSON.stringify(blocks.at(-1).text))));
  assert.ok(ranges.length > 3 && ranges.every(({ warnings }) => !warnings.length));
  assert.ok((await recalledFrom(home, edited)).length > 6);
  const id = crypto.randomUUID();
  const copy = home.write(
    `${PLACES.sessions}/${id}.jsonl`,
    Deno.readTextFileSync(last).replaceAll(/3eee5174[\w-]+/g, id),
  );
  const newest = await trim(home, copy, "--budget", "1500"), folded = await recalledFrom(home, newest.path);
  [edited, last].forEach(cleanUp);
  age(home, 31);
  await pareJson(["gc"], { home });
  assert.deepEqual(await recalled(before.map(({ ref }) => ref), { home }, "--session", copy), before);
  cleanUp(copy);
  await pareJson(["gc"], { home });
  assert.deepEqual(await recalledFrom(home, newest.path), folded);
  assert.ok((await pareJson(["recall", "--find", "roundCents", "--session", newest.path], { home })).length > 3);
});

for (const [name, word] of [["inClaude", "roundCents"], ["inPi", "checkRows1"]]) {
  Deno.test(`a session that was compacted in format 1 recalls, and so does its fork once it is gone (${name})`, async () => {
    using home = scratch();
    const path = archiveHome(home)[name], refs = offeredIn(Deno.readTextFileSync(path));
    const before = await recalled(refs, { home }, "--session", path);
    assert.ok(JSON.stringify(before.filter(({ text }) => text)).includes(word));
    const fork = await trim(home, path, "--keep", "0");
    cleanUp(path);
    await pareJson(["gc"], { home });
    assert.deepEqual(await recalled(refs, { home }, "--session", fork.path), before);
    assert.ok((await pareJson(["recall", "--find", word, "--session", fork.path], { home })).length);
  });
}
