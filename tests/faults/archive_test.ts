// Whatever happens to a trim, `rm` or `gc`, every fork that exists afterwards can recall.
import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { dirname } from "pathe";
import { gc, readSession, rollback } from "../../mod.ts";
import { findFolded } from "../../plumbing/recall/find_folded.ts";
import { Random } from "../../scripts/bench/random.ts";
import { cleanUp, held, trim } from "../plumbing/recall/setup.ts";
import { bytesOf, STATE, workingSession } from "../plumbing/storage/setup.ts";
import { claude } from "../support/dialects/claude.ts";
import { inHome, trimOf } from "../support/forks.ts";
import { killIfAlive } from "../support/kill_if_alive.ts";
import { WINDOWS } from "../support/lacks.ts";
import { pareJson } from "../support/run_pare.ts";
import { type Scratch, scratch } from "../support/scratch.ts";
import { bash, install, turn, workingStory } from "../support/story.ts";
import { lacksMounts, withMounts } from "./mounts.ts";
import { start, wasKilled } from "./start.ts";

// A process takes several times as long to start on Windows.
const KILLS = WINDOWS ? 2 : 8;
const ignore = lacksMounts();

const sessionsIn = (home: Scratch) =>
  home.files(".claude").filter((file) => /projects\/[^/]+\/[^/.]+\.jsonl$/.test(file)).map((file) => home.join(file));

/** Follows every log of a fork to its steps, through all earlier trims. */
async function assertRecalls(fork: string) {
  const { total, warnings } = await findFolded(await readSession(fork), "checkRows0");
  assert.deepEqual([total, warnings], [1, []]);
}

/** A source with a side file, its fork and that one's fork. */
async function chain(home: Scratch) {
  const source = workingSession(home, 15);
  home.write(`${source.path.slice(home.path.length, -6)}/tool-results/a.txt`, "all of it");
  const middle = (await trimOf(await readSession(source.path), { keep: 30 })).path;
  return { source, middle, end: (await trimOf(await readSession(middle), { keep: 15 })).path };
}

/** Waits until pare holds or has held the lock, or has ended. */
async function untilLocking(child: Deno.ChildProcess, home: Scratch) {
  let ended = false;
  child.status.then(() => ended = true);
  while (!ended && !existsSync(home.join(STATE, "lock"))) await new Promise((resolve) => setTimeout(resolve));
}

const COMMANDS = ["trim END --keep 0", "rm SOURCE MIDDLE --yes", "gc --superseded --yes", "gc"];

for (const [seed, line] of COMMANDS.entries()) {
  Deno.test(`killing ${line} at any moment leaves every fork its recall, and gc clears up afterwards`, async () => {
    using home = inHome(scratch());
    const random = new Random(seed);
    for (let kills = 0, runMs = 0; kills < KILLS;) {
      const { source, middle, end } = await chain(home);
      if (line === "gc") [source.path, middle].forEach(cleanUp);
      Deno.removeSync(home.join(STATE, "lock"));
      const child = start(
        home,
        line.split(" ").map((word) => ({ SOURCE: source.path, MIDDLE: middle, END: end })[word] ?? word),
      );
      await untilLocking(child, home);
      // The first run is left alone, to learn how long the work takes.
      const began = performance.now(),
        timer = runMs ? setTimeout(() => killIfAlive(child), random.fraction() * runMs) : undefined;
      if (await wasKilled(child)) kills++;
      else runMs = performance.now() - began;
      clearTimeout(timer);
      if (line !== "gc" && !existsSync(source.path)) {
        const [{ id }] = (await pareJson(["rollback", "--list"], { home })).filter(({ path }) => path === source.path);
        await rollback(id);
        assert.deepEqual([bytesOf(source.path), home.files().filter((file) => file.endsWith("/a.txt")).length], [
          source.original,
          1,
        ]);
      }
      const newest = sessionsIn(home).find((path) => ![source.path, middle, end].includes(path)) ?? end;
      sessionsIn(home).filter((path) => path !== newest).forEach(cleanUp);
      await gc();
      await assertRecalls(newest);
      cleanUp(newest);
      rmSync(home.join(STATE, "snapshots"), { recursive: true, force: true });
      await gc();
      assert.deepEqual(held(home), []);
    }
  });
}

Deno.test("gc never frees what a trim at the same time needs", async () => {
  using home = inHome(scratch());
  let { path } = workingSession(home, 12), isDone = false;
  const sweeping = (async () => {
    while (!isDone) await gc().then(() => new Promise((resolve) => setTimeout(resolve)));
  })();
  try {
    for (let keep = 33; keep >= 0; keep -= 3) {
      const fork = await trim(home, path, "--keep", `${keep}`);
      cleanUp(path);
      path = fork.path;
    }
  } finally {
    isDone = true;
    await sweeping;
  }
  await assertRecalls(path);
});

Deno.test("gc waits for a trim that has archived its source and not yet named its fork", async () => {
  using home = scratch();
  const { path } = workingSession(home), fork = await trim(home, path), text = bytesOf(fork.path);
  Deno.removeSync(fork.path);
  const lock = Deno.openSync(home.join(STATE, "lock"), { write: true });
  await lock.lock(true);
  const sweeping = pareJson(["gc"], { home });
  // A dry run takes no lock, and about as long as the real one takes to come to it.
  assert.equal((await pareJson(["gc", "--dry-run"], { home })).freed.length, 1);
  Deno.writeFileSync(fork.path, text);
  lock.close();
  assert.deepEqual((await sweeping).freed, []);
});

Deno.test("across two file systems the source is copied, and compressed later", { ignore }, async () => {
  using home = scratch();
  const { path } = workingSession(home);
  const { stdout, stderr } = await withMounts(
    home,
    `set -e; mkdir disk; mount -t tmpfs tmpfs disk; export XDG_STATE_HOME=$PWD/disk
     fork=$(pare trim ${path} --json | grep -o '"new_path": *"[^"]*' | cut -d'"' -f4); rm ${path}
     pare recall --find checkRows0 --session $fork > loose; pare gc > /dev/null
     pare recall --find checkRows0 --session $fork | cmp - loose; cat loose; find disk/pare/archive -type f`,
  );
  assert.equal(stderr, "");
  assert.match(stdout, /make check0\n[^]*checkRows0[^]*\ndisk\/pare\/archive\/\S+\.gz\n$/);
});

for (const line of ["trim $source", "rm $source --yes", "gc"]) {
  Deno.test(`on a disk that is full or nearly so, ${line} either works or loses nothing`, { ignore }, async () => {
    using home = scratch();
    const { path } = workingSession(home, 30), isTrim = line.startsWith("trim"), folder = dirname(path);
    // With more room each time, the disk fills up at a later step.
    const { stdout } = await withMounts(
      home,
      `source=${path}; cp $source original; mkdir disk; export XDG_STATE_HOME=$PWD/disk
       for room in 0 4 12 24 4000; do
         mount -t tmpfs -o size=8m tmpfs disk; rm -f ${folder}/*; cp original $source
         ${isTrim ? "" : "pare trim $source > /dev/null;"} ${line === "gc" ? "rm $source;" : ""}
         head -c $((room * 1024)) /dev/zero > disk/room; cat /dev/zero > disk/filler 2> /dev/null; rm disk/room
         if pare ${line} > /dev/null 2> error; then echo worked
         else grep -o 'no space left' error; ${line === "gc" ? "" : "cmp original $source;"} fi
         rm -f $source disk/filler; pare gc > /dev/null
         for fork in $(ls -A ${folder}); do pare recall --find checkRows0 --session ${folder}/$fork 2>&1 | grep -c 'make check0$'; done
         umount disk
       done 2>&1`,
    );
    const failed = isTrim ? "no space left\n" : "no space left\n1\n";
    assert.match(stdout, new RegExp(`^(${failed})+(worked\n1\n)+$`));
  });
}

Deno.test("a source that there is no room to unpack is not taken for a damaged one", { ignore }, async () => {
  using home = scratch();
  const large = turn("dump it", "Done.", [bash("dump", "x".repeat(9 * 2 ** 20))]);
  const { path } = install(home, claude, [large, ...workingStory(4)]), fork = await trim(home, path);
  const [range] = /\d{6}:\d+-\d+/.exec(Deno.readTextFileSync(fork.path))!;
  cleanUp(path);
  await pareJson(["gc"], { home });
  const script = `mkdir small; mount -t tmpfs -o size=1m tmpfs small; TMPDIR=$PWD/small pare recall ${range}`;
  assert.match((await withMounts(home, script)).stderr, /cannot unpack .*no space left/);
});
