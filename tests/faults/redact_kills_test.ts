import assert from "node:assert/strict";
import { gzipSync, zstdCompressSync } from "node:zlib";
import { checkSession, readSession } from "../../mod.ts";
import { Random } from "../../scripts/bench/random.ts";
import { BODY, KEY } from "../plumbing/secrets/made_up.ts";
import { claude, codex, DIALECTS } from "../support/dialects/mod.ts";
import { filesHolding, unpacked } from "../support/holding.ts";
import { killIfAlive } from "../support/kill_if_alive.ts";
import { WINDOWS } from "../support/lacks.ts";
import { pare } from "../support/run_pare.ts";
import { scratch } from "../support/scratch.ts";
import { bash, install } from "../support/story.ts";
import { start, wasKilled } from "./start.ts";

// A process takes several times as long to start on Windows.
const KILLS = WINDOWS ? 2 : 10;
const STORY = Array(30).fill({
  prompt: `use ${KEY}`,
  responses: [{ thinking: "hm", steps: [bash("env", `KEY=${KEY}`)] }, { text: "done" }],
});

Deno.test("killing redact at any moment leaves each file valid, and the next run finishes the job", async () => {
  using home = scratch();
  const sessions = DIALECTS.map((dialect) => install(home, dialect, STORY).path), random = new Random(1);
  const rollout = install(home, codex, STORY).path, first = install(home, claude, STORY).path;
  Deno.writeFileSync(`${rollout}.zst`, zstdCompressSync(Deno.readFileSync(rollout)));
  Deno.removeSync(rollout);
  const snapshot = home.write(".excise/snapshots/a/b.jsonl.gz", gzipSync(Deno.readFileSync(first)));
  const files = [...sessions, first, `${rollout}.zst`, snapshot], old = files.map((path) => Deno.readFileSync(path));
  const lengths = files.map((path) => unpacked(path).length), launch = () => start(home, ["redact", "--yes"], KEY);
  const restore = () => files.forEach((path, at) => Deno.writeFileSync(path, old[at]));
  const began = performance.now();
  await launch().output();
  const runMs = performance.now() - began, finished = files.map(unpacked);
  for (let kills = 0; kills < KILLS;) {
    restore();
    const child = launch();
    let ended = false;
    child.status.then(() => ended = true);
    // Most of a run is the search, so the kill is timed from the first write.
    const isUntouched = (path: string, at: number) => Buffer.compare(Deno.readFileSync(path), old[at]) === 0;
    while (!ended && [...sessions, first].every(isUntouched)) await new Promise((resolve) => setTimeout(resolve));
    const timer = setTimeout(() => killIfAlive(child), random.skewed(1, runMs / 2) - 1);
    if (await wasKilled(child)) kills++;
    clearTimeout(timer);
    assert.deepEqual(files.map((path) => unpacked(path).length), lengths);
    for (const path of files.slice(0, -1)) assert.deepEqual(checkSession(await readSession(path)), []);
    const text = unpacked(first);
    assert.ok(!(text.includes("[REDACTED]") && text.includes('"thinking"')), "thinking follows a mask");
    if (kills % 5) continue;
    assert.equal((await pare(["redact", "--yes"], { home, stdin: KEY })).code, 0);
    assert.deepEqual([files.map(unpacked), filesHolding(home, BODY)], [finished, []]);
  }
});
