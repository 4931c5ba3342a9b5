import assert from "node:assert/strict";
import { opencode, opencode1 } from "../../../support/dialects/opencode.ts";
import {
  DATABASE,
  deleteSession,
  insertSession,
  installRows,
  openDatabase,
  withStandIn,
} from "../../../support/opencode_database.ts";
import { pare, pareJson, pareRecords, succeeded } from "../../../support/run_pare.ts";
import { type Scratch, scratch } from "../../../support/scratch.ts";
import { compaction, install, readRecords, turn, workingStory } from "../../../support/story.ts";
import { STATE } from "../../storage/setup.ts";

const listed = async (home: Scratch, ...flags: string[]) =>
  (await pareJson(["list", ...flags], { home })).map(({ session_id }) => session_id);

for (const [version, dialect] of [[2, opencode], [1, opencode1]] as const) {
  const test = (name: string, fn: (home: Scratch) => Promise<void>) =>
    Deno.test(`OpenCode ${version}.x: ${name}`, async () => {
      using home = scratch();
      await fn(home);
    });

  test("a session's rows read as its export does", async (home) => {
    const story = [...workingStory(2), compaction("So far.", true), turn("last", "Done.")], id = crypto.randomUUID();
    const rows = installRows(home, dialect, story, { id }), file = install(home, dialect, story, { id });
    const blocks = async (name: string) =>
      (await pareRecords(["ls-blocks", name], { home })).map(({ path: _, ...block }) => block);
    const expected = await blocks(file.path);
    assert.ok(expected.length > 10);
    for (const name of [rows.id, rows.id.slice(-8), rows.path, `${rows.path}#${rows.id.slice(4, 12)}`]) {
      assert.deepEqual(await blocks(name), expected);
    }
  });

  test("list shows each session with its prompts and how to resume it, and subagents only if asked", async (home) => {
    const older = installRows(home, dialect, [
      turn("Fix the build", "Fixed."),
      ...workingStory(1),
      turn("Ship", "Ok."),
    ]);
    const start = Date.UTC(2026, 6), change = ([info]) => void (info.parentID = older.id);
    const named = ([info]) => void (info.title = "A model's title");
    const newer = installRows(home, dialect, [turn("Hello", "Hi.")], { start, change: named });
    const subagent = installRows(home, dialect, [turn("Look around", "Looked.")], { start: start + 1e6, change });
    const [first, second, ...others] = await pareJson(["list"], { home });
    assert.deepEqual([first.session_id, first.title, others], [newer.id, "A model's title", []]);
    assert.deepEqual(
      [second.agent, second.title, second.last_prompt, second.cwd, second.resume_command],
      ["opencode", "Fix the build", "Ship", home.path, `opencode --session ${older.id}`],
    );
    assert.ok(second.size === null && second.last_active > second.started);
    assert.ok((await pareJson(["info", older.id], { home })).size > 10_000);
    assert.deepEqual(await listed(home, "--all"), [subagent.id, newer.id, older.id]);
    const [found] = await pareJson(["search", "--content", "answer 0"], { home });
    assert.equal(found.session_id, older.id);
    assert.match((await pare(["info", older.path], { home })).stderr, /holds 2 sessions[^]*PATH#ID/);
  });

  test("reading changes no file, and sees what a running client has only in its log", async (home) => {
    const { path, id } = installRows(home, dialect, workingStory(1)), before = Deno.readFileSync(path);
    succeeded(await pare(["info", id], { home }));
    assert.deepEqual([home.files(), Deno.readFileSync(path)], [[DATABASE], before]);

    using running = openDatabase(path);
    const later = install(home, dialect, [turn("Still typing", "Go on.")]);
    insertSession(running, readRecords(later.path));
    assert.match(succeeded(await pare(["read", later.id], { home })), /Still typing/);
    assert.deepEqual(Deno.readFileSync(path), before);
  });

  test("a trim enters through the client, and is recalled after its source is gone", async (home) => {
    const { path, id } = installRows(home, dialect, workingStory(6)),
      options = { home, env: withStandIn(home, version) };
    const preview = await pareJson(["trim", id, "--dry-run"], options);
    assert.deepEqual([preview.saved, await listed(home)], [false, [id]]);

    const fork = await pareJson(["trim", id, "--keep", "1"], options), [entry] = await pareJson(["list"], options);
    assert.deepEqual([entry.session_id, entry.fork_origin, fork.new_path], [fork.new_session_id, id, path]);
    assert.equal(fork.resume_command, `opencode --session ${fork.new_session_id}`);
    assert.equal((await pareJson(["info", fork.new_session_id], options)).context_tokens, fork.context_tokens_after);
    assert.deepEqual(await pareJson(["fsck", fork.new_session_id], options), []);
    succeeded(await pare(["diff", fork.new_session_id], options));

    using database = openDatabase(path);
    deleteSession(database, id);
    const [range] = /\d{6}:\d+-\d+/.exec(succeeded(await pare(["cat-msg", fork.new_session_id], options)))!;
    assert.match(succeeded(await pare(["recall", range], options)), /checkRows0/);
    const kept = home.files(STATE).map((file) => Deno.readFileSync(home.join(file)));
    assert.ok(!kept.some((bytes) => new TextDecoder().decode(bytes).includes("the stored credential")));
  });

  test("an edit says where the fork is, and rm says how to remove a session", async (home) => {
    const { id } = installRows(home, dialect, workingStory(3)), env = withStandIn(home, version);
    const said = succeeded(await pare(["trim", id, "--keep", "1"], { home, env }));
    assert.match(said, /Added ses_\w+ to OpenCode's sessions[^]*opencode --session ses_/);
    assert.doesNotMatch(said, /import/);
    assert.match((await pare(["rm", id, "--yes"], { home, env })).stderr, new RegExp(`opencode session delete ${id}`));
  });

  for (
    const [fault, said] of [["fails half way", /invalid part/], [
      "skips a message",
      /did not import the whole/,
    ]] as const
  ) {
    test(`an import that ${fault} leaves nothing behind`, async (home) => {
      const { id } = installRows(home, dialect, workingStory(3)), env = withStandIn(home, version, fault);
      const { code, stderr } = await pare(["trim", id, "--keep", "1"], { home, env });
      assert.equal(code, 1);
      assert.match(stderr, said);
      assert.deepEqual(await listed(home, "--all"), [id]);
      assert.deepEqual(home.files(STATE).filter((file) => !/(lock|edit-log.jsonl)$/.test(file)), []);
    });
  }

  test("an edit says why it cannot go on: in place, with the other version, or without the folder", async (home) => {
    const { id } = installRows(home, dialect, workingStory(3)), env = withStandIn(home, version === 1 ? 2 : 1);
    const moved = installRows(home, dialect, workingStory(3), { cwd: home.join("gone") });
    const refusal = async (...args: string[]) => (await pare(["trim", "--keep", "1", ...args], { home, env })).stderr;
    assert.match(await refusal(id, "--in-place"), /never writes OpenCode's database/);
    assert.match(await refusal(id), new RegExp(`the session is OpenCode ${version}.x's`));
    assert.match(await refusal(moved.id), /in its folder, which is gone/);
    assert.equal((await listed(home)).length, 2);
  });
}

Deno.test("of a session that both versions have, the copy that was used last counts", async () => {
  using home = scratch();
  const id = crypto.randomUUID(), story = [turn("Hello", "Hi.")], longer = [...story, turn("Went on", "Yes.")];
  const migrated = installRows(home, opencode, longer, { id });
  installRows(home, opencode1, story, { id });
  const other = crypto.randomUUID();
  installRows(home, opencode, story, { id: other });
  const old = installRows(home, opencode1, longer, { id: other });
  const entries = await pareJson(["list"], { home });
  assert.deepEqual(
    entries.map(({ session_id, last_prompt }) => [session_id, last_prompt]).sort(),
    [[migrated.id, "Went on"], [old.id, "Went on"]].sort(),
  );
});

Deno.test("OPENCODE_DB moves the database, and OPENCODE_SESSION_ID names the session that pare runs in", async () => {
  using home = scratch();
  const { path, id } = installRows(home, opencode, [turn("Inside", "Yes.")]);
  installRows(home, opencode, [turn("Newer", "Yes.")], { start: Date.UTC(2026, 6) });
  const moved = home.join("elsewhere.sqlite"), env = { OPENCODE_DB: moved, OPENCODE_SESSION_ID: id };
  Deno.renameSync(path, moved);
  assert.equal((await pareJson(["info"], { home, env })).session_id, id);
  const { resume_command } = await pareJson(["info", `${moved}#${id}`], { home });
  assert.match(resume_command, /OPENCODE_DB.*opencode --session \w+ --standalone$/);
});

Deno.test("a broken database is reported, and spoils no listing", async () => {
  using home = scratch();
  const path = home.write(DATABASE, `SQLite format 3\0${"junk".repeat(500)}`);
  const { code, stdout, stderr } = await pare(["list", "--json"], { home });
  assert.deepEqual([code, JSON.parse(stdout)], [0, []]);
  assert.match(stderr, /opencode\.db/);
  assert.match((await pare(["info", path], { home })).stderr, /cannot be read as OpenCode's database/);
});
