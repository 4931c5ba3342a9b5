import assert from "node:assert/strict";
import { continued } from "../../plumbing/agents/codex/rollouts.ts";
import { age, cleanUp, forget, held, recalledFrom, trim } from "../../plumbing/recall/setup.ts";
import { bytesOf, STATE } from "../../plumbing/storage/setup.ts";
import { claude, codex, copilot, DIALECTS, pi } from "../../support/dialects/mod.ts";
import { lacks } from "../../support/lacks.ts";
import { pare, pareJson, succeeded } from "../../support/run_pare.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { install, turn, workingStory } from "../../support/story.ts";

/** The agents' files, with their content. */
const contents = (home: Scratch) =>
  home.files().filter((file) => !file.startsWith(STATE)).map((file) => [file, bytesOf(home.join(file))]);
const rm = (home: Scratch, ...args: string[]) => pareJson(["rm", ...args, "--yes"], { home });

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: rm leaves forks their recall, and rollback brings back a fork that recalls`, async () => {
    using home = scratch();
    const source = install(home, dialect, workingStory(5)), fork = await trim(home, source.path);
    const files = contents(home), before = await recalledFrom(home, fork.path);
    const [first] = (await rm(home, source.id)).removed;
    assert.deepEqual(await recalledFrom(home, fork.path), before);
    const [second] = (await rm(home, fork.id)).removed;
    assert.deepEqual([contents(home), (await pareJson(["gc"], { home })).kept.length], [[], 3]);
    await pareJson(["rollback", second.snapshot], { home });
    await pareJson(["rollback", first.snapshot], { home });
    assert.deepEqual(contents(home), files);
    cleanUp(source.path);
    age(home, 31);
    await pareJson(["gc"], { home });
    assert.deepEqual(await recalledFrom(home, fork.path), before);
  });
}

Deno.test("rm takes a session's side files and no other's, and rollback restores them", async () => {
  using home = scratch();
  const [{ id, path }, other] = [0, 1].map(() => install(home, claude, workingStory(1)));
  home.write(`.claude/tasks/${other.id}/1.json`, "theirs");
  const others = contents(home).filter(([file]) => !`${file}`.includes(id)), folder = path.slice(home.path.length, -6);
  for (
    const file of [
      `${folder}/tool-results/a.txt`,
      `${folder}/subagents/agent-a.jsonl`,
      `.claude/file-history/${id}/a@v1`,
    ]
  ) {
    home.write(file, file);
  }
  const files = contents(home);
  assert.equal((await rm(home, id, "--dry-run")).removed[0].side_files.length, 3);
  const { code, stderr } = await pare(["rm", id], { home });
  assert.match(stderr, /Would remove 1 session:\n.*prompt 0.*3 side files[^]*--yes/);
  assert.deepEqual([code, contents(home), held(home)], [1, files, []]);
  const [, snapshot] = /Undo with: pare undo .*pare rollback ([\w-]+)/.exec(
    succeeded(await pare(["rm", id, "-y"], { home })),
  )!;
  assert.deepEqual(contents(home), others);
  await pareJson(["rollback", snapshot], { home });
  assert.deepEqual(contents(home), files);
});

Deno.test("rm refuses a session that is open, and then removes none of the others", async () => {
  using home = scratch();
  const [closed, ...open] = [claude, claude, codex, copilot, pi].map((dialect) =>
    install(home, dialect, workingStory(1))
  );
  home.write(".claude/sessions/1.json", JSON.stringify({ pid: Deno.pid, sessionId: open[0].id }));
  using lock = Deno.openSync(home.write(`.codex/thread-writer-locks/${open[1].id}.lock`, ""), { write: true });
  lock.lockSync(true);
  home.write(`.copilot/session-state/${open[2].id}/inuse.${Deno.pid}.lock`, "");
  const files = contents(home), env = { PI_SESSION_FILE: open[3].path };
  for (const { id } of open) {
    const { code, stderr } = await pare(["rm", closed.id, id, "--yes", "--purge"], { home, env });
    assert.deepEqual([code, /cannot remove .* is open/.test(stderr), contents(home)], [1, true, files]);
  }
});

Deno.test("rm takes all of a Codex thread's files, and none that another thread starts from", async () => {
  using home = scratch();
  const { id, path } = install(home, codex, workingStory(3)), own = crypto.randomUUID();
  const later = continued(home, path, 2, [turn("again", "Done.")], crypto.randomUUID());
  const child = Deno.readTextFileSync(later).replace(`"id":"${id}"`, `"id":"${own}"`);
  home.write(`.codex/sessions/2026/06/02/rollout-2026-06-02T09-00-00-${own}.jsonl`, child);
  const files = contents(home);
  assert.match((await pare(["rm", id, "--yes"], { home })).stderr, new RegExp(`reads the start of ${own}`));
  const { removed } = await rm(home, id, own);
  assert.deepEqual(contents(home), []);
  for (const { snapshot } of removed) await pareJson(["rollback", snapshot], { home });
  assert.deepEqual(contents(home), files);
});

for (const recorded of [true, false]) {
  Deno.test(`rm --purge keeps nothing, and names the forks that lose recall (recorded: ${recorded})`, async () => {
    using home = scratch();
    const source = install(home, claude, workingStory(5)), fork = await trim(home, source.path);
    if (recorded) await trim(home, source.path, "--in-place");
    else forget(home);
    const losers = async (...flags: string[]) => (await rm(home, source.id, "--purge", ...flags)).lose_recall;
    const expected = [{ path: fork.path, session_id: fork.id }];
    assert.deepEqual([await losers("--dry-run"), await losers()], [expected, expected]);
    assert.deepEqual(held(home).filter((file) => !/edit-log|swept/.test(file)), []);
  });
}

Deno.test("rm --purge reaches a source that only the archive still has", async () => {
  using home = scratch();
  const source = install(home, claude, workingStory(5)), fork = await trim(home, source.path);
  cleanUp(source.path);
  assert.match((await pare(["rm", source.id, "--yes"], { home })).stderr, /no session matches/);
  const printed = succeeded(await pare(["rm", source.id.slice(0, 8), "--purge", "--yes"], { home }));
  assert.match(printed, new RegExp(`Removed 1 copy.*\n1 fork has lost recall:\n  ${fork.id}`));
  assert.deepEqual((await pareJson(["gc"], { home })).kept, []);
});

Deno.test("gc --superseded moves the sources that are closed, and they go with their lineage", async () => {
  using home = scratch();
  const source = install(home, claude, workingStory(6)), original = bytesOf(source.path);
  const open = await trim(home, source.path, "--keep", "9"), end = await trim(home, open.path);
  const alone = install(home, claude, workingStory(2)), before = await recalledFrom(home, end.path);
  home.write(".claude/sessions/1.json", JSON.stringify({ pid: Deno.pid, sessionId: open.id }));
  const files = contents(home), gc = (...flags: string[]) => pareJson(["gc", "--superseded", ...flags], { home });
  assert.deepEqual((await gc("--dry-run")).moved.map(({ session_id }) => session_id), [source.id]);
  assert.deepEqual([(await pare(["gc", "--superseded"], { home })).code, contents(home)], [1, files]);
  const { moved: [{ snapshot }], warnings } = await gc("--yes");
  assert.match(warnings[0], /is open/);
  Deno.removeSync(home.join(".claude/sessions/1.json"));
  await gc("--yes");
  assert.deepEqual((await pareJson(["list"], { home })).map(({ path }) => path).sort(), [end.path, alone.path].sort());
  assert.deepEqual(await recalledFrom(home, end.path), before);
  assert.match(
    succeeded(await pare(["gc"], { home })),
    new RegExp(`pare holds .* 2 snapshots[^]*rollback ${snapshot}`),
  );
  await pareJson(["rollback", snapshot, "--to", "back.jsonl"], { home });
  assert.deepEqual(bytesOf(home.join("back.jsonl")), original);
  [end.path, home.join("back.jsonl")].forEach(cleanUp);
  await pareJson(["gc"], { home });
  assert.deepEqual(held(home), []);
});

Deno.test("rm refuses a Pi session while Pi runs in its folder", { ignore: lacks("/proc") }, async () => {
  using home = scratch();
  const [here, elsewhere] = ["here", "elsewhere"].map((name) =>
    install(home, pi, workingStory(1), { cwd: home.mkdir(name) })
  );
  const program = home.write("pi", "#!/bin/sh\nread line\n", { mode: 0o755 });
  const running = new Deno.Command(program, { cwd: home.join("here"), stdin: "piped" }).spawn();
  assert.match((await pare(["rm", here.id, "--yes"], { home })).stderr, /may be open in Pi/);
  await rm(home, elsewhere.id);
  await running.stdin.close();
  await running.status;
  await rm(home, here.id);
  assert.deepEqual(home.files(".pi"), []);
});

Deno.test("gc warns of a superseded source that is open, also when it has nothing to ask about", async () => {
  using home = scratch();
  const { id, path } = install(home, claude, workingStory(12));
  await trim(home, id);
  home.write(".claude/sessions/1.json", JSON.stringify({ pid: Deno.pid, sessionId: id }));
  const { moved, warnings } = await pareJson(["gc", "--superseded"], { home });
  assert.deepEqual([moved, Deno.statSync(path).isFile], [[], true]);
  assert.match(warnings[0], /cannot remove .* is open/);
});
