import assert from "node:assert/strict";
import { claude } from "../../support/dialects/claude.ts";
import { codex } from "../../support/dialects/codex.ts";
import { pi } from "../../support/dialects/pi.ts";
import { pare, pareJson, pareRecords, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { compaction, install, readRecords, toLines, turn, workingStory } from "../../support/story.ts";

const history = async (home, path, { held, flags = [] }: { held?: object; flags?: string[] } = {}) =>
  (await pareRecords(["cat-history", path, ...flags, ...held ? ["--held"] : []], { home, stdin: held && [held] }))[0];

/** The rows that Claude Code's mod would describe for these records. */
const rowsOf = (records) =>
  records.filter(({ type }) => type === "user" || type === "assistant").map(({ uuid, message: { content } }) => ({
    handle: uuid,
    characters: JSON.stringify(content).length,
    calls: [content].flat().flatMap((block) => block.type === "tool_use" ? block.id : []),
    results: [content].flat().flatMap((block) => block.tool_use_id ?? []),
  }));

/** Appends what Pi's extension would. */
function compactPi(path, { entries, summary }) {
  let parentId = readRecords(path).at(-1).id;
  const linked = (fields) => ({
    ...fields,
    parentId,
    id: parentId = crypto.randomUUID(),
    timestamp: "2026-06-02T09:00:00Z",
  });
  const carriers = entries.map((data) => linked({ type: "custom", customType: "pare", data }));
  const entry = linked({ type: "compaction", summary, firstKeptEntryId: carriers[0].id, details: { pare: 1 } });
  Deno.writeTextFileSync(path, toLines([...carriers, entry]), { append: true });
}

for (const dialect of [claude, pi]) {
  Deno.test(`${dialect.name}: the record alone takes its room, keeps every prompt, and leaves the session alone`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, workingStory(30)), files = home.files();
    const alone = await history(home, path), trim = await pareJson(["trim", path, "--dry-run"], { home });
    assert.deepEqual([alone.outcome, alone.summarised], ["trimmed", false]);
    assert.ok(alone.context_tokens_after > trim.context_tokens_after);
    assert.ok(alone.context_tokens_after <= Math.min(50_000, alone.context_tokens_before / 2));

    const tight = await history(home, path, { flags: ["--window", String(trim.context_tokens_after * 3)] });
    assert.deepEqual([tight.outcome, tight.context_tokens_after <= tight.limit], ["trimmed", true]);
    assert.deepEqual([tight.kept.prompts, tight.kept.answers, tight.folded.answers], [30, 30, 0]);
    const hopeless = await history(home, path, { flags: ["--window", "100"] });
    assert.deepEqual([hopeless.outcome, hopeless.kept.answers], ["too-large", 30]);
    assert.ok(Math.abs(hopeless.context_tokens_after / trim.context_tokens_after - 1) < 0.05);
    const lastResort = await history(home, path, { flags: ["--window", "100"], held: { can_summarise: false } });
    assert.equal(lastResort.outcome, "trimmed");
    assert.deepEqual(home.files().filter((file) => !file.includes("/pare/")), files);
  });

  Deno.test(`${dialect.name}: with --plan, the history is what a selection leaves`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, workingStory(3));
    const [, second] = await pareRecords(["ls-turns", path], { home });
    const printed = succeeded(await pare(["cat-history", "--plan"], { home, stdin: [second] }));
    assert.deepEqual([...new Set(printed.match(/prompt \d/g))], ["prompt 0", "prompt 2"]);
  });
}

Deno.test("a session with nothing to fold is unchanged, and Codex's history is not replaced", async () => {
  using home = scratch();
  assert.equal((await history(home, install(home, claude, [turn("hello", "hi")]).path)).outcome, "unchanged");
  const { stderr } = await pare(["cat-history", install(home, codex, workingStory(2)).path], { home });
  assert.match(stderr, /Codex lets nothing replace its history/);
});

Deno.test("Claude Code keeps the rows that its file lacks, wherever the file ends", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(4)), records = readRecords(path), rows = rowsOf(records);
  for (const missing of [1, 2, 4, 8]) {
    const end = records.findIndex(({ uuid }) => uuid === rows.at(-missing).handle);
    Deno.writeTextFileSync(path, toLines(records.slice(0, end)));
    const { messages } = (await history(home, path, { held: { rows } })).history;
    assert.deepEqual(messages.slice(-missing), rows.slice(-missing).map(({ handle }) => ({ handle })));
    assert.doesNotMatch(JSON.stringify(messages), /no output was recorded/);
  }
});

Deno.test("what Claude Code has rewound stays out, and a file with another conversation is refused", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(4)), records = readRecords(path);
  const third = records.findIndex(({ message }) => message?.content === "prompt 2");
  const rewound = JSON.stringify(await history(home, path, { held: { rows: rowsOf(records.slice(0, third)) } }));
  assert.match(rewound, /part0/);
  assert.doesNotMatch(rewound, /part[23]|(prompt|answer) [23]/);
  const { stderr } = await pare(["cat-history", path, "--held"], {
    home,
    stdin: [{ rows: rowsOf(records.slice(third)) }],
  });
  assert.match(stderr, /is not the conversation that Claude Code holds/);
});

Deno.test("a Pi session reads, recalls and forks through its compactions", async () => {
  using home = scratch();
  const { path } = install(home, pi, [turn("early", "long ago"), compaction("the summary"), ...workingStory(5)]);
  const read = async (path) => succeeded(await pare(["read", path], { home })).match(/early|(prompt|answer) \d/g);
  const before = await read(path);
  for (const window of ["1m", "8k"]) {
    const record = await history(home, path, { flags: ["--window", window] });
    assert.doesNotMatch(record.history.summary, /Rows\d/);
    compactPi(path, record.history);
    assert.equal((await pareJson(["info", path], { home })).context_tokens, record.context_tokens_after);
  }
  assert.deepEqual(await read(path), before);
  assert.equal((await pareRecords(["ls-turns", path], { home })).length, 6);
  assert.match(succeeded(await pare(["fsck", path], { home })), /no faults/);
  const [range] = /\d{6}:\d+-\d+/.exec(JSON.stringify(await history(home, path)))!;
  assert.match(succeeded(await pare(["recall", range], { home })), /checkRows0/);

  const fork = Deno.readTextFileSync((await pareJson(["trim", path], { home })).new_path);
  assert.equal(fork.match(/the summary|prompt \d"/g)!.length, 6);
  assert.doesNotMatch(fork, /"data"|"type":"compaction"/);
});

Deno.test("the entries of a compaction that Pi gave up are not sent", async () => {
  using home = scratch();
  const { path } = install(home, pi, workingStory(3)), before = await pareJson(["info", path], { home });
  compactPi(path, (await history(home, path)).history);
  const records = readRecords(path), { id, parentId } = records.pop();
  Deno.writeTextFileSync(path, toLines([...records, { type: "session_info", id, parentId, name: "later" }]));
  assert.equal((await pareJson(["info", path], { home })).context_tokens, before.context_tokens);
  const { new_path } = await pareJson(["delete", path, "--indices", "3"], { home });
  assert.doesNotMatch(Deno.readTextFileSync(new_path), /"data"/);
});

for (const dialect of [claude, pi]) {
  const idOf = (record) => record.uuid ?? record.id;

  Deno.test(`${dialect.name}: a summary opens the history, replaces older ones, and lets old answers leave`, async () => {
    using home = scratch();
    const long = Array.from(
      { length: 20 },
      (_, n) => turn(`ask ${n}`, `reply ${n} ${"so it goes ".repeat(400)} end ${n}.`),
    );
    const { path } = install(home, dialect, [turn("early", "long ago"), compaction("OLD SUMMARY"), ...long]);
    const flags = ["--window", "40k"], record = await history(home, path, { flags, held: { summary: "NEW SUMMARY" } });
    const { messages, entries } = record.history, text = JSON.stringify(messages ?? entries);
    assert.deepEqual([record.outcome, record.summarised, record.context_tokens_after <= 10_000], [
      "trimmed",
      true,
      true,
    ]);
    assert.match(JSON.stringify((messages ?? entries)[0]), /NEW SUMMARY/);
    assert.doesNotMatch(text, /OLD SUMMARY|end 0\./);
    assert.match(text, /end 19\./);
    assert.ok(record.folded.answers > 10);
    const alone = await history(home, path, { flags });
    assert.deepEqual([alone.outcome, alone.folded.answers], ["too-large", 0]);
  });

  Deno.test(`${dialect.name}: all that a summary's writer has not seen stays whole`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, workingStory(8)), records = readRecords(path);
    const seen = records[records.findIndex((record) => JSON.stringify(record).includes("prompt 5")) - 1];
    const usual = await history(home, path, { held: { summary: "S" } });
    const later = await history(home, path, { held: { summary: "S", whole_after: idOf(seen) } });
    const steps = usual.kept.steps + usual.folded.steps;
    assert.deepEqual([later.outcome, later.kept.steps], ["trimmed", steps * 3 / 8]);
    assert.ok(usual.kept.steps < later.kept.steps);
    assert.equal((await history(home, path, { held: { summary: "S", whole_after: "gone" } })).outcome, "unchanged");
  });
}

Deno.test("an extension that can have a summary written is told to, unless the setting says otherwise", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(5)), held = { can_summarise: true };
  assert.deepEqual(await history(home, path, { held }), { outcome: "wants-summary" });
  home.write(".config/pare/config.jsonc", '{"compact.summary": false}');
  assert.equal((await history(home, path, { held })).outcome, "trimmed");
});

Deno.test("Claude Code's history is that from before a compaction if the user has gone back there", async () => {
  using home = scratch();
  const { path } = install(home, claude, [...workingStory(3), compaction("THE SUMMARY"), turn("later", "yes")]);
  const records = readRecords(path), boundary = records.findIndex(({ subtype }) => subtype === "compact_boundary");
  assert.match(JSON.stringify(await history(home, path)), /THE SUMMARY/);
  const parentUuid = records.slice(0, boundary).findLast(({ type }) => type === "assistant").uuid;
  const prompt = records.find(({ message }) => message?.content === "later");
  const again = { ...prompt, uuid: crypto.randomUUID(), parentUuid, message: { role: "user", content: "anew" } };
  Deno.writeTextFileSync(path, toLines([again]), { append: true });
  const text = JSON.stringify(await history(home, path));
  assert.match(text, /prompt 0[^]*anew/);
  assert.doesNotMatch(text, /THE SUMMARY/);
});

Deno.test("there is no compaction to undo in a session that has had none, nor one that would fill the window", async () => {
  using home = scratch();
  const { stderr } = await pare(["cat-history", "--undo", install(home, claude, workingStory(2)).path], { home });
  assert.match(stderr, /no compaction to undo/);
  const { path } = install(home, claude, [...workingStory(5), compaction("S"), turn("later", "yes")]);
  const undone = await history(home, path, { flags: ["--undo"] });
  const window = String(undone.context_tokens_after);
  assert.match(JSON.stringify(undone.history), /checkRows0/);
  assert.equal((await history(home, path, { flags: ["--undo", "--window", window] })).outcome, "too-large");
});
