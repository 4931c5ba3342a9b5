import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { dirname } from "pathe";
import { pickStale } from "../../../plumbing/pick/stale/pick_stale.ts";
import { pairClosure } from "../../../plumbing/plan/pair_closure.ts";
import { relink } from "../../../plumbing/plan/relink.ts";
import { readSession } from "../../../plumbing/read/read_session.ts";
import { readEditLog } from "../../../plumbing/storage/edit_log.ts";
import { writeFork } from "../../../plumbing/write/write_fork.ts";
import { claude, codex, pi } from "../../support/dialects/mod.ts";
import { inHome } from "../../support/forks.ts";
import { lacks } from "../../support/lacks.ts";
import { pare, pareJson, shell, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, install, readRecords, turn, workingStory } from "../../support/story.ts";
import { offeredIn } from "../recall/setup.ts";
import { assertMode, bytesOf, referencesIn, snapshots, STATE, trimInPlace, workingSession } from "./setup.ts";

Deno.test("an edit in place keeps the id, path and permissions, after a private gzip snapshot and a log entry", async () => {
  using home = scratch();
  const { path, id, original } = workingSession(home);
  Deno.chmodSync(path, 0o640);
  const record = await trimInPlace(home, path);
  assert.deepEqual([record.new_path, record.new_session_id], [path, id]);
  assertMode(path, 0o640);
  assert.ok(bytesOf(path).length < original.length / 2);
  assert.equal(home.files(".claude").length, 1);
  succeeded(await pare(["fsck", path], { home }));

  const [snapshot, ...others] = await snapshots(home);
  assert.deepEqual([snapshot.id, snapshot.path, snapshot.size, others], [record.snapshot, path, original.length, []]);
  assert.ok(gunzipSync(bytesOf(snapshot.snapshot_path)).equals(original));
  for (const file of home.files(STATE)) assertMode(home.join(file), 0o600);
  for (const folder of [home.join(STATE), dirname(snapshot.snapshot_path)]) assertMode(folder, 0o700);
  const [{ version, event, ...entry }] = readRecords(home.join(STATE, "edit-log.jsonl"));
  assert.deepEqual([version, event, entry.path, entry.snapshot], [1, "edit", path, snapshot.id]);
});

Deno.test("a dry run writes nothing to the state folder", async () => {
  using home = scratch();
  const { path, original } = workingSession(home);
  assert.equal((await trimInPlace(home, path, "--dry-run")).snapshot, null);
  await pareJson(["trim", path, "--dry-run"], { home });
  assert.deepEqual(bytesOf(path), original);
  assert.deepEqual(home.files().filter((file) => !file.startsWith(".claude/")), []);
});

Deno.test("a session that is open in Claude Code is refused, also in a dry run", async () => {
  using home = scratch();
  const { path, id, original } = workingSession(home);
  home.write(".claude/sessions/1.json", JSON.stringify({ pid: Deno.pid, sessionId: id }));
  for (const flags of [[], ["--dry-run"]]) {
    const { code, stderr } = await pare(["trim", path, "--in-place", ...flags], { home });
    assert.equal(code, 1);
    assert.match(stderr, /open in Claude Code/);
  }
  assert.deepEqual([bytesOf(path), await snapshots(home)], [original, []]);
});

Deno.test("Codex and Pi sessions are never edited in place", async () => {
  for (const dialect of [codex, pi]) {
    using home = scratch();
    const { path } = install(home, dialect, workingStory(12)), original = bytesOf(path);
    const { code, stderr } = await pare(["trim", path, "--in-place"], { home });
    assert.deepEqual([code, bytesOf(path)], [1, original]);
    assert.match(stderr, /cannot replace/);
  }
});

Deno.test("a file that some process holds open for writing is refused, and one that is only read is not", {
  ignore: lacks("a writer check"),
}, async () => {
  using home = scratch();
  const { path, original } = workingSession(home);
  {
    using _writer = Deno.openSync(path, { append: true });
    const { stderr } = await pare(["trim", path, "--in-place"], { home });
    assert.match(stderr, new RegExp(`process ${Deno.pid} has it open for writing`));
    assert.deepEqual(bytesOf(path), original);
  }
  using _reader = Deno.openSync(path);
  assert.equal((await trimInPlace(home, path)).saved, true);
});

Deno.test("a session that has changed since it was read is refused, even if its size is the same", async () => {
  for (const change of [(text: string) => `${text}{}\n`, (text: string) => text.replace("prompt 1", "prompt X")]) {
    using home = scratch();
    const { path } = workingSession(home);
    Deno.utimeSync(path, 1e9, 1e9);
    const session = await readSession(path), edits = relink(session, pairClosure(session, pickStale(session)));
    Deno.writeTextFileSync(path, change(Deno.readTextFileSync(path)));
    await assert.rejects(writeFork(session, edits, { inPlace: true, dryRun: true }), { code: "source-changed" });
  }
});

Deno.test("a symbolic link in the agent's folder stays one, and its target is edited", {
  ignore: lacks("symbolic links"),
}, async () => {
  using home = scratch();
  const { path, original } = workingSession(home), real = home.join("elsewhere.jsonl");
  Deno.renameSync(path, real);
  Deno.symlinkSync(real, path);
  const { snapshot } = await trimInPlace(home, path);
  assert.ok(Deno.lstatSync(path).isSymlink && bytesOf(real).length < original.length);
  await pareJson(["rollback", snapshot], { home });
  assert.ok(Deno.lstatSync(path).isSymlink);
  assert.deepEqual(bytesOf(real), original);
});

Deno.test("the transcript of a subagent whose call is removed moves into the snapshot, and comes back", async () => {
  using home = scratch();
  const { path, id } = install(home, claude, [turn("one", "1", [bash("ask", "told")]), turn("two", "2")]);
  const folder = `${dirname(path).slice(home.path.length + 1)}/${id}/subagents`;
  home.write(`${folder}/agent-gone.meta.json`, JSON.stringify({ toolUseId: "toolu_msg_1_0" }));
  home.write(`${folder}/agent-gone.jsonl`, "the secret\n");
  home.write(`${folder}/agent-stays.jsonl`, "other work\n");
  const before = home.files(".claude");
  const pipeline = `echo 1 | pare pair-closure ${path} --scope pair | pare relink | pare write-fork --in-place`;
  const { snapshot } = JSON.parse(succeeded(await shell(pipeline, { home })));
  assert.deepEqual(home.files(folder), [`${folder}/agent-stays.jsonl`]);
  assert.equal((await snapshots(home)).length, 1);
  await pareJson(["rollback", snapshot], { home });
  assert.deepEqual(home.files(".claude"), before);
  assert.equal(home.read(`${folder}/agent-gone.jsonl`), "the secret\n");
});

Deno.test("recall finds what each of several trims in place folded, and what an earlier fork did", async () => {
  using home = scratch();
  const { path } = workingSession(home);
  const fork = (await pareJson(["trim", path, "--keep", "2"], { home })).new_path;
  await trimInPlace(home, path, "--keep", "20");
  const offered = (path: string) => offeredIn(Deno.readTextFileSync(path)), first = offered(path);
  await trimInPlace(home, path, "--keep", "2");
  const all = offered(path);
  assert.ok(first.length > 0 && all.length > first.length);
  for (const references of [all, offered(fork)]) {
    const recalled = await pareJson(["recall", ...references], { home });
    assert.match(JSON.stringify(recalled), /(?=.*checkRows0\().*checkRows9\(/);
  }
});

Deno.test("recall finds a source outside the agents' folders, from anywhere", async () => {
  using home = scratch();
  const loose = home.write("loose/x.jsonl", workingSession(home).original);
  const { new_path } = await pareJson(["trim", "./x.jsonl"], { home, cwd: dirname(loose) });
  const [{ path }] = await pareJson(["recall", referencesIn(new_path)[0]], { home, cwd: "/" });
  assert.equal(path, loose);
});

Deno.test("a state folder that cannot be made stops an edit in place, and never a fork", async () => {
  using home = scratch();
  const { original } = workingSession(home), loose = home.write("loose/x.jsonl", original);
  const env = { XDG_STATE_HOME: home.write("a-file", "") };
  const { saved, archived, warnings } = await pareJson(["trim", loose], { home, env });
  assert.deepEqual([saved, archived], [true, false]);
  assert.match(warnings[0], /nothing was archived.*a-file/);
  const { code, stderr } = await pare(["trim", loose, "--in-place"], { home, env });
  assert.deepEqual([code, bytesOf(loose), home.files("loose").length], [1, original, 2]);
  assert.match(stderr, /cannot create .*a-file/);
});

Deno.test("an edit in place that fails at the last moment leaves no entry in the log", async () => {
  using home = inHome(scratch());
  const session = await readSession(workingSession(home).path);
  const plan = relink(session, pairClosure(session, pickStale(session))), { linkSync } = Deno;
  Deno.linkSync = () => {
    throw new Error("this volume has no hard links");
  };
  try {
    await assert.rejects(writeFork(session, plan, { inPlace: true }), /hard link/);
  } finally {
    Deno.linkSync = linkSync;
  }
  assert.deepEqual(readEditLog(), []);
});
