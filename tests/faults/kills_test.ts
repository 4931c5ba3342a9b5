import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { dirname } from "pathe";
import { Random } from "../../scripts/bench/random.ts";
import { STATE } from "../plumbing/storage/setup.ts";
import { claude, DIALECTS } from "../support/dialects/mod.ts";
import { killIfAlive } from "../support/kill_if_alive.ts";
import { WINDOWS } from "../support/lacks.ts";
import { pareJson, shell, succeeded } from "../support/run_pare.ts";
import { type Scratch, scratch } from "../support/scratch.ts";
import { type Dialect, install, workingStory } from "../support/story.ts";
import { start, untilWriting, wasKilled } from "./start.ts";

// A process takes several times as long to start on Windows.
const KILLS = WINDOWS ? 40 : 200;
const EDITS = ["trim SESSION", "write-fork", "cut 5-7 SESSION --yes --force", "repair SESSION"];
const CASES: [Dialect, string][] = [
  ...[...EDITS, "delete SESSION --indices 9"].map((line, n): [Dialect, string] => [DIALECTS[n % 3], line]),
  ...EDITS.map((line): [Dialect, string] => [claude, `${line} --in-place`]),
  [claude, "rollback SNAPSHOT"],
];

/** Two runs of one edit differ only in ids and times. */
const shapeOf = (text: string) => text.replace(/[0-9a-f]/g, "0");

/** Sets a command up so that it can be run again and again from the same state. */
async function prepare(home: Scratch, dialect: Dialect, line: string) {
  const { path } = install(home, dialect, workingStory(20));
  if (line.startsWith("repair")) Deno.writeTextFileSync(path, `{"torn`, { append: true });
  const plan = line.startsWith("write-fork")
    ? succeeded(await shell(`pare pick-stale ${path} | pare pair-closure | pare relink`, { home }))
    : undefined;
  const snapshot = line.startsWith("rollback") && (await pareJson(["trim", path, "--in-place"], { home })).snapshot;
  const args = line.split(" ").map((word) => ({ SESSION: path, SNAPSHOT: snapshot })[word] ?? word);
  const old = Deno.readTextFileSync(path), before = new Set(home.files());
  /** What a run left, which is then cleared away. Hidden files are not sessions to any agent. */
  const collect = () => {
    const made = home.files().filter((file) => !before.has(file));
    const forks = made.filter((file) => file.endsWith(".jsonl") && !file.startsWith(STATE));
    const left = {
      source: Deno.readTextFileSync(path),
      forks: forks.map((file) => home.read(file)),
      // Codex keeps a fork with the sessions of today.
      folder: dirname(forks.length ? home.join(forks[0]) : path),
      snapshots: made.filter((file) => file.endsWith(".gz")).map((file) =>
        `${gunzipSync(Deno.readFileSync(home.join(file)))}`
      ),
    };
    for (const file of made) Deno.removeSync(home.join(file));
    Deno.writeTextFileSync(path, old);
    return left;
  };
  return { old, collect, launch: () => start(home, args, plan) };
}

for (const [seed, [dialect, line]] of CASES.entries()) {
  Deno.test(`killing ${line} (${dialect.name}) at any moment leaves only whole files`, async () => {
    using home = scratch();
    const { old, collect, launch } = await prepare(home, dialect, line), random = new Random(seed);
    const began = performance.now(), whole = launch();
    assert.equal((await whole.output()).code, 0);
    const runMs = performance.now() - began, expected = collect();
    const result = expected.forks[0] ?? expected.source;
    assert.notEqual(result, old);
    for (let kills = 0; kills < KILLS / CASES.length;) {
      const child = launch();
      // Most of a run is start-up, so most kills are timed from the first write.
      const aimed = random.chance(0.7);
      if (aimed) await untilWriting(child, expected.folder);
      const delay = aimed ? random.skewed(1, runMs / 2) - 1 : random.fraction() * runMs;
      const timer = setTimeout(() => killIfAlive(child), delay);
      if (await wasKilled(child)) kills++;
      clearTimeout(timer);
      const { source, forks, snapshots } = collect();
      for (const fork of forks) assert.ok(shapeOf(fork) === shapeOf(result), "a fork is partial");
      for (const snapshot of snapshots) assert.ok(snapshot === old, "a snapshot is partial");
      if (source === old) continue;
      assert.ok(!expected.forks.length && shapeOf(source) === shapeOf(result), "the source is damaged");
      assert.equal(snapshots.length, 1, "the source was replaced without a snapshot");
    }
  });
}
