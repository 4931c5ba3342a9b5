// What the world can do to a command while it runs.
import assert from "node:assert/strict";
import { basename, dirname } from "pathe";
import { quote } from "shlex";
import { bytesOf, snapshots, workingSession } from "../plumbing/storage/setup.ts";
import { lacks } from "../support/lacks.ts";
import { pare, pareJson, run, shell, succeeded, withoutProgress } from "../support/run_pare.ts";
import { scratch } from "../support/scratch.ts";
import { readRecords } from "../support/story.ts";
import { denoCommand } from "../support/with_client.ts";
import { lacksMounts, withMounts } from "./mounts.ts";
import { start, untilWriting } from "./start.ts";

const MODES = [[], ["--in-place"]];

const ignore = lacksMounts();

Deno.test("a source that grows while it is read gives a sound fork, and loses no line to an edit in place", async () => {
  using home = scratch();
  const { path } = workingSession(home, 200);
  const script = `let n = 0;
    for (; ![...Deno.readDirSync(".")].some(({ name }) => name === "stop"); n++) {
      Deno.writeTextFileSync(Deno.args[0], JSON.stringify({ type: "tick", n }) + "\\n", { append: true });
      await new Promise((resolve) => setTimeout(resolve, Math.random() * 80));
    }
    console.log(String(n));`;
  const [deno, ...args] = denoCommand(home.write("append.js", script), path), appender = run(deno, args, { home });
  try {
    for (let round = 0; round < 4; round++) {
      const { new_path } = await pareJson(["trim", path], { home });
      if (new_path) succeeded(await pare(["fsck", new_path], { home }));
      const { code, stderr } = await pare(["trim", path, "--in-place"], { home });
      if (code) assert.match(stderr, /has changed since it was read|has it open for writing/);
    }
  } finally {
    home.write("stop", "");
  }
  const count = Number(succeeded(await appender)), ticks = new Set<number>();
  for (const { type, n } of readRecords(path)) if (type === "tick") ticks.add(n);
  assert.equal(ticks.size, count);
});

Deno.test("two trims at once give two whole forks", async () => {
  using home = scratch();
  const { path, original } = workingSession(home, 100);
  const [a, b] = await Promise.all([0, 1].map(() => pareJson(["trim", path], { home })));
  assert.notEqual(a.new_path, b.new_path);
  assert.equal(readRecords(a.new_path).length, readRecords(b.new_path).length);
  succeeded(await pare(["fsck", a.new_path, b.new_path], { home }));
  assert.deepEqual([bytesOf(path), home.files(".claude").length], [original, 3]);
});

Deno.test("of several trims in place at once, exactly one writes", async () => {
  using home = scratch();
  const { path, original } = workingSession(home, 100);
  const runs = await Promise.all([0, 1, 2, 3].map(() => pare(["trim", path, "--in-place", "--json"], { home })));
  assert.equal(runs.filter(({ code, stdout }) => code === 0 && JSON.parse(stdout).saved).length, 1);
  for (const { code, stderr } of runs) if (code) assert.match(stderr, /has changed since|was rewritten while/);
  const [{ id }, ...others] = await snapshots(home);
  await pareJson(["rollback", id], { home });
  assert.deepEqual([bytesOf(path), others, home.files(".claude").length], [original, [], 1]);
});

Deno.test("a read-only folder gives a clear error", { ignore }, async () => {
  using home = scratch();
  const { path } = workingSession(home), folder = quote(dirname(path)), before = home.files();
  for (const flags of MODES) {
    const script = `mount --bind -o ro ${folder} ${folder} && pare trim ${path} ${flags}`;
    const { code, stderr } = await withMounts(home, script);
    assert.match(stderr, /^pare: cannot write .*\.jsonl: read-only file system\n/);
    assert.deepEqual([code, home.files()], [1, before]);
  }
});

Deno.test("a full disk gives a clear error, and leaves nothing behind", { ignore }, async () => {
  using home = scratch();
  const { path, original } = workingSession(home), copy = `disk/${basename(path)}`;
  for (const flags of MODES) {
    const { stdout, stderr } = await withMounts(
      home,
      `mkdir -p disk && mount -t tmpfs -o size=${original.length + 8192} tmpfs disk && cp ${path} disk
       pare trim ${copy} ${flags}; echo $?; cmp ${path} ${copy}; ls -A disk`,
    );
    assert.match(stderr, /^pare: cannot write .*\.jsonl: no space left on device\n/);
    assert.equal(stdout, `1\n${basename(path)}\n`);
  }
});

Deno.test("without room for the snapshot, nothing is edited in place", { ignore }, async () => {
  using home = scratch();
  const { path, original } = workingSession(home, 100);
  const { stdout, stderr } = await withMounts(
    home,
    `mkdir disk && mount -t tmpfs -o size=8k tmpfs disk
     XDG_STATE_HOME=$PWD/disk pare trim ${path} --in-place; echo $?; find disk -type f -size +0`,
  );
  assert.match(stderr, /^pare: cannot (write|keep) .*: no space left on device\n/);
  assert.deepEqual([stdout, bytesOf(path), home.files(".claude").length], ["1\n", original, 1]);
});

Deno.test("a signal during the writing stops it, and leaves nothing behind", {
  ignore: lacks("signals"),
}, async () => {
  using home = scratch();
  const { path, original } = workingSession(home, 2000);
  for (const [signal, flags] of [["SIGINT", []], ["SIGTERM", ["--in-place"]], ["SIGHUP", ["--in-place"]]] as const) {
    const child = start(home, ["trim", path, ...flags]);
    await untilWriting(child, dirname(path));
    child.kill(signal);
    const { code, stderr } = await child.output();
    assert.match(new TextDecoder().decode(stderr), /interrupted: nothing was written/);
    assert.deepEqual([code, home.files().filter((file) => !file.endsWith("/lock")).length], [1, 1]);
    assert.equal(Deno.statSync(path).size, original.length);
  }
});

Deno.test("a closed pipe ends a command quietly, and the fork is whole all the same", async () => {
  using home = scratch();
  const { path } = workingSession(home, 100);
  for (const args of [["trim", path], ["trim", path, "--in-place"], ["rollback", "--list"], ["ls-blocks", path]]) {
    const child = start(home, args);
    await child.stdout.cancel();
    assert.deepEqual([withoutProgress(await new Response(child.stderr).text()), (await child.status).code], ["", 0]);
  }
  const sessions = home.files(".claude").map((file) => home.join(file));
  assert.equal(sessions.length, 2);
  succeeded(await pare(["fsck", ...sessions], { home }));
});

Deno.test("a symbolic link to a session gives a fork beside the session, and a broken one a clear error", {
  ignore: lacks("symbolic links"),
}, async () => {
  using home = scratch();
  const { path } = workingSession(home);
  Deno.symlinkSync(path, home.join("link.jsonl"));
  assert.equal(dirname((await pareJson(["trim", "link.jsonl"], { home })).new_path), dirname(path));
  Deno.symlinkSync("nowhere", home.join("broken.jsonl"));
  Deno.symlinkSync("loop.jsonl", home.join("loop.jsonl"));
  for (const name of ["broken.jsonl", "loop.jsonl"]) {
    assert.match(
      (await pare(["trim", name], { home })).stderr,
      /^pare: cannot read .*: (no such file|too many levels)/,
    );
  }
});

Deno.test("--output never writes through a symbolic link, even a broken one", {
  ignore: lacks("symbolic links"),
}, async () => {
  using home = scratch();
  const { path } = workingSession(home);
  Deno.symlinkSync("victim", home.join("out.jsonl"));
  const pipeline = `pare pick-stale ${path} | pare pair-closure | pare relink | pare write-fork --output out.jsonl`;
  assert.match((await shell(pipeline, { home })).stderr, /already exists/);
  assert.ok(!home.files().includes("victim"));
});

Deno.test("a FIFO is refused at once, as a source or as a target", { ignore: lacks("mkfifo") }, async () => {
  using home = scratch();
  const { path } = workingSession(home), fifo = `${dirname(path)}/${crypto.randomUUID()}.jsonl`;
  succeeded(await run("mkfifo", [fifo], { home }));
  const { snapshot } = await pareJson(["trim", path, "--in-place"], { home });
  const commands = [["trim", fifo], ["trim", basename(fifo, ".jsonl")], ["rollback", fifo]];
  for (const args of [...commands, ["rollback", snapshot, "--to", fifo]]) {
    const { code, stderr } = await pare(args, { home });
    assert.match(stderr, /is a pipe or device/);
    assert.equal(code, 1);
  }
});
