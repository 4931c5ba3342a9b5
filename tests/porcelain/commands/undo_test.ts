import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { age, cleanUp, recalledFrom, trim } from "../../plumbing/recall/setup.ts";
import { bytesOf, STATE } from "../../plumbing/storage/setup.ts";
import { claude, DIALECTS } from "../../support/dialects/mod.ts";
import { opencode } from "../../support/dialects/opencode.ts";
import { installRows, withStandIn } from "../../support/opencode_database.ts";
import { pare, pareJson, succeeded } from "../../support/run_pare.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { install, toLines, workingStory } from "../../support/story.ts";

/** The agents' files, with their content. */
const contents = (home: Scratch) =>
  home.files().filter((file) => !file.startsWith(STATE)).map((file) => [file, bytesOf(home.join(file))]);
const undo = (home: Scratch, ...flags: string[]) => pareJson(["undo", ...flags], { home });

function say(path: string, content: string): void {
  const record = { type: "user", uuid: crypto.randomUUID(), timestamp: new Date().toISOString() };
  Deno.writeTextFileSync(path, toLines([{ ...record, message: { role: "user", content } }]), { append: true });
}

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: an edit gives the command that shows its result`, async () => {
    using home = scratch();
    const { id } = install(home, dialect, workingStory(5)), said = succeeded(await pare(["trim", id], { home }));
    const [, name] = /the model will get: pare read '?(.+?)'? --sent$/m.exec(said)!;
    const [, tokens] = /→ ([\d,]+) tokens/.exec(said)!;
    assert.match(succeeded(await pare(["read", name, "--sent"], { home })), new RegExp(`about ${tokens} tokens`));
  });

  Deno.test(`${dialect.name}: undo removes a fork, and its source is listed again`, async () => {
    using home = scratch();
    const { id } = install(home, dialect, workingStory(5)), before = contents(home);
    assert.match(succeeded(await pare(["trim", id], { home })), /^Undo with: pare undo$/m);
    assert.match(succeeded(await pare(["undo"], { home })), new RegExp(`Undid the fork[^]*pare resume ${id}`));
    assert.deepEqual(contents(home), before);
    assert.deepEqual((await pareJson(["list"], { home })).map(({ superseded_by }) => superseded_by), [null]);
    assert.match((await pare(["undo"], { home })).stderr, /no edit to undo/);
  });
}

Deno.test("each undo takes back one more edit, and every edit says so", async () => {
  using home = scratch();
  const { id } = install(home, claude, workingStory(6)), states = [];
  const edits = [
    ["edit", "trim", id, "--in-place", "--keep", "9"],
    ["edit", "cut", id, "--turn", "1", "--in-place", "--yes"],
    ["handoff", "handoff", id, "--to", "pi"],
    ["fork", "delete", id, "--turn", "0"],
    ["removal", "rm", id, "--yes"],
  ];
  for (const [, ...args] of edits) {
    states.push(contents(home));
    assert.match(succeeded(await pare(args, { home })), /Undo with: pare undo/);
  }
  await pareJson(["gc"], { home });
  assert.equal((await undo(home, "--dry-run")).undone, "removal");
  for (const [kind] of edits.toReversed()) {
    assert.equal((await undo(home)).undone, kind);
    assert.deepEqual(contents(home), states.pop());
  }
});

for (const flags of [[], ["--in-place"]]) {
  Deno.test(`undo asks before later work goes, and keeps that in a snapshot (trim ${flags})`, async () => {
    using home = scratch();
    const { path } = await trim(home, install(home, claude, workingStory(5)).path, ...flags);
    say(path, "<command-name>/cost</command-name>");
    assert.deepEqual((await undo(home, "--dry-run")).risks, []);
    say(path, "LATER WORK");
    const before = contents(home), recalled = await recalledFrom(home, path);
    const { code, stderr } = await pare(["undo"], { home });
    assert.deepEqual([code, contents(home)], [1, before]);
    assert.match(stderr, /has had more work since[^]*--yes/);
    const { sessions: [{ snapshot }] } = await undo(home, "--yes");
    assert.ok(!existsSync(path) || !Deno.readTextFileSync(path).includes("LATER WORK"));
    await pareJson(["gc"], { home });
    await pareJson(["rollback", snapshot], { home });
    assert.deepEqual([contents(home), await recalledFrom(home, path)], [before, recalled]);
  });
}

Deno.test("undo asks before it removes a fork whose source is gone", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(5)), fork = await trim(home, path);
  cleanUp(path);
  assert.match((await pare(["undo"], { home })).stderr, /made from.* is gone/);
  assert.ok(existsSync(fork.path));
});

Deno.test("undo never takes an earlier edit in place of one that it cannot undo", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(5)), first = await trim(home, path);
  cleanUp((await trim(home, path)).path);
  assert.match((await pare(["undo"], { home })).stderr, /cannot be undone: its fork .* is gone/);
  assert.equal((await undo(home, "--dry-run")).sessions[0].path, first.path);
  await pareJson(["rm", install(home, claude, workingStory(1)).id, "--purge", "--yes"], { home });
  assert.match((await pare(["undo"], { home })).stderr, /no edit to undo/);
});

Deno.test("undo has OpenCode remove a fork from its database", async () => {
  using home = scratch();
  const { id } = installRows(home, opencode, workingStory(5)), env = withStandIn(home, 2);
  await pareJson(["trim", id], { home, env });
  await pareJson(["undo"], { home, env });
  assert.deepEqual((await pareJson(["list"], { home })).map(({ session_id }) => session_id), [id]);
});

Deno.test("rm takes the filters of list, passes over an open session, and one undo restores them all", async () => {
  using home = scratch();
  const old = DIALECTS.map((dialect) => install(home, dialect, workingStory(1), { cwd: home.mkdir("shop") }));
  const [open, other] = ["shop", "blog"].map((name) =>
    install(home, claude, workingStory(1), { cwd: home.mkdir(name) })
  );
  home.write(".claude/sessions/1.json", JSON.stringify({ pid: Deno.pid, sessionId: open.id }));
  const before = contents(home), run = (...args: string[]) => pare(["rm", ...args], { home });
  for (const args of [[], ["--all"], ["--project", ""], [other.id, "--here"]]) {
    assert.equal((await run(...args, "--yes")).code, 1);
  }
  assert.match((await run("--project", "shop")).stderr, new RegExp(`Would remove ${old.length} sessions[^]*--yes`));
  assert.match((await run("--project", "nowhere", "--yes")).stderr, /no session matches/);
  assert.deepEqual(contents(home), before);
  const { removed, skipped } = await pareJson(["rm", "--project", "shop", "--yes"], { home });
  assert.deepEqual(removed.map(({ path }) => path).sort(), old.map(({ path }) => path).sort());
  assert.match(skipped.join(), new RegExp(`${open.id}.* is open`));
  age(home, 2);
  await pareJson(["gc"], { home });
  assert.equal((await undo(home)).sessions.length, old.length);
  assert.deepEqual(contents(home), before);
});
