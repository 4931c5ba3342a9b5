import assert from "node:assert/strict";
import { CURSOR_DIALECTS } from "../../../scripts/fuzz/cursor_dialects.ts";
import { answer, installEvents, RARE_EVENTS, step, user } from "../../plumbing/agents/copilot/sessions.ts";
import { claude, codex, DIALECTS, pi } from "../../support/dialects/mod.ts";
import { AGENTS, ANSWERS, installSource, PROMPTS } from "../../support/handoffs.ts";
import { withStandIn } from "../../support/opencode_database.ts";
import { pare, pareJson, pareRecords, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, compaction, install, listing, toLines, turn, workingStory } from "../../support/story.ts";
import { withClient } from "../../support/with_client.ts";

/** The text that a resume sends: in all, in tool results, and outside them. */
async function sentOf(home, path: string) {
  const messages = (await pareRecords(["cat-msg", path], { home })).filter(({ live, text }) => live && text);
  const blocks = await pareRecords(["ls-blocks", path], { home });
  const isResult = ({ index }) => blocks.some((block) => block.index === index && block.kind === "result");
  const joined = (some) => some.map(({ text }) => text).join("\n");
  const { results = [], said } = Object.groupBy(messages, (message) => isResult(message) ? "results" : "said");
  return { all: joined(messages), results: joined(results), said: joined(said) };
}

for (const [at, target] of DIALECTS.entries()) {
  const source = AGENTS.filter(({ name }) => name !== target.name)[at];
  Deno.test(`${target.name} lists a sound hand-off from ${source.name}, and recall outlives the source`, async () => {
    using home = scratch();
    const cwd = home.mkdir("my shop"),
      { path, id } = installSource(home, source, { cwd }),
      before = home.read(path.slice(home.path.length));
    const record = await pareJson(["handoff", path, "--to", target.name, "--keep", "1"], { home });
    assert.deepEqual([record.prompts, record.answers, record.cwd, record.warnings], [3, 3, cwd, []]);
    assert.equal(Deno.readTextFileSync(path), before);
    assert.deepEqual(await pareJson(["fsck", record.new_path], { home }), []);
    const [entry] = await pareJson(["list", "--tool", target.name], { home, cwd });
    assert.deepEqual([entry.path, entry.cwd, entry.fork_origin], [record.new_path, cwd, id]);
    assert.match(entry.title, /^\[from [\w ]+\] prompt one/);

    const { all, said, results } = await sentOf(home, record.new_path);
    assert.deepEqual(
      said.match(/(prompt|answer) (one|two|three)( é界😀)?/gu),
      PROMPTS.flatMap((one, n) => [one, ANSWERS[n]]),
    );
    assert.doesNotMatch(said, /_OUTPUT|oldRows/);
    assert.match(results, /BUILD_OUTPUT[^]*LATEST_OUTPUT/);
    assert.doesNotMatch(all, /REWOUND|PRIVATE_THOUGHT/);

    Deno.removeSync(path);
    const [log, image, latest] = said.match(/(?<=pare recall )\d{6}:[\w-]+/g);
    assert.match(succeeded(await pare(["recall", log, latest], { home })), /BUILD_OUTPUT[^]*LATEST_OUTPUT/);
    succeeded(await pare(["recall", image, "--json"], { home }));
  });
}

Deno.test("the summary, a prompt typed mid-turn and a report are carried, and neither skills nor subagents", async () => {
  using home = scratch();
  const { new_path } = await pareJson(["handoff", installEvents(home, RARE_EVENTS), "--to", "codex"], { home });
  const { all, said, results } = await sentOf(home, new_path);
  assert.equal(
    said.match(/(?<=MARK_)\w+/g).join(" "),
    "firstPrompt secondPrompt summary secondAnswer thirdPrompt steering thirdAnswer lastPrompt lastAnswer",
  );
  assert.match(results, /MARK_report[^]*MARK_ownCommand/);
  assert.doesNotMatch(all, /MARK_skill|MARK_subagent/);
});

Deno.test("the user's replies, the plan and open tasks last through a trim and a second hand-off", async () => {
  using home = scratch();
  const path = installEvents(home, [
    user("Plan it"),
    ...step("a", "ask_user", { question: "Which database?" }, "User responded: Postgres"),
    ...step("b", "exit_plan_mode", { summary: "Move the rows" }, "Plan approved!"),
    ...step("c", "sql", { query: "INSERT INTO todos (id, title) VALUES ('t', 'Write the migration')" }, "1 row"),
    ...step("d", "bash", { command: "make" }, listing("madeRows", 100)),
    answer("Planned."),
  ]);
  const first = await pareJson(["handoff", path, "--to", "claude"], { home });
  const trimmed = await pareJson(["trim", first.new_path, "--keep", "0"], { home });
  const second = await pareJson(["handoff", trimmed.new_path, "--to", "pi", "--keep", "0"], { home });
  const { all, results } = await sentOf(home, second.new_path);
  assert.match(
    results,
    /Which database\?\s+The user's reply:\nUser responded: Postgres[^]*Move the rows[^]*the migration/,
  );
  assert.deepEqual(all.match(/comes from [\w ]+/g), ["comes from Claude Code"]);
  assert.doesNotMatch(all, /madeRows\(rows\[50\]/);
});

Deno.test("Claude Code's instructions stay behind, and the plan that it repeats after a compaction does not", async () => {
  using home = scratch();
  const attachments = [
    { type: "instructions", files: [{ content: "SET_UP_TEXT" }] },
    { type: "plan_file_reference", planContent: "THE_PLAN" },
    { type: "task_reminder", content: [{ status: "pending", subject: "OPEN_TASK" }] },
  ];
  const change = (records) => {
    for (const attachment of attachments) {
      records.push({ type: "attachment", attachment, uuid: crypto.randomUUID(), parentUuid: records.at(-1).uuid });
    }
  };
  const { path } = install(home, claude, [turn("Go on", "Going.")], { change });
  const { all, results } = await sentOf(home, (await pareJson(["handoff", path, "--to", "pi"], { home })).new_path);
  assert.match(results, /THE_PLAN[^]*OPEN_TASK/);
  assert.doesNotMatch(all, /SET_UP_TEXT/);
});

Deno.test("a budget is met in the new agent's tokens, or refused with the least that can be", async () => {
  using home = scratch();
  const args = ["handoff", install(home, codex, workingStory(12)).path, "--to", "claude", "--dry-run", "--budget"];
  const { context_tokens_after: tokens } = await pareJson([...args, "20k"], { home });
  assert.ok(tokens <= 20_000 && tokens > 17_000, String(tokens));
  const [, floor] = /floor of (\d+)/.exec((await pare([...args, "100"], { home })).stderr.replace(/(?<=\d),/g, ""));
  assert.ok((await pareJson([...args, floor], { home })).context_tokens_after <= Number(floor));
  assert.equal(home.files().length, 1, "a dry run writes nothing");
});

Deno.test("the prompts and answers behind an encrypted summary are carried in its place, if they fit", async () => {
  using home = scratch();
  const long = `answer early ${"and so on ".repeat(900)}`;
  const story = [turn("prompt early", long, [bash("make", "ok")]), compaction("x"), turn("prompt late", "answer late")];
  const change = (records) => {
    const history = records.find(({ type }) => type === "compacted").payload.replacement_history;
    history.splice(-1, 1, { type: "compaction", encrypted_content: "c2VhbGVk".repeat(200) });
  };
  const args = ["handoff", install(home, codex, story, { change }).path, "--to", "pi"];
  const spoken = async ({ new_path }) => (await sentOf(home, new_path)).said.match(/(prompt|answer) \w+|encrypted/g);
  const whole = await pareJson(args, { home }), tight = await pareJson([...args, "--budget", "1000"], { home });
  assert.deepEqual(await spoken(whole), ["prompt early", "answer early", "prompt late", "answer late"]);
  assert.deepEqual(await spoken(tight), ["prompt early", "encrypted", "prompt late", "answer late"]);
  assert.deepEqual([whole.warnings.length, tight.warnings.length], [0, 1]);
});

Deno.test("diff finds a hand-off's origin, and that it lost no prompt or answer", async () => {
  using home = scratch();
  const { new_path } = await pareJson(["handoff", install(home, pi, workingStory(3)).path, "--to", "claude"], { home });
  const lost = (await pareJson(["diff", new_path], { home })).lost.filter(({ role }) => role !== "system");
  assert.deepEqual([...new Set(lost.map(({ change }) => change))], ["folded"]);
  assert.ok(!lost.some(({ preview }) => /^(prompt|answer) \d/.test(preview)));
});

Deno.test("a turn that was cut short ends on an answer", async () => {
  using home = scratch();
  const { path } = install(home, pi, [{ prompt: "Build", responses: [{ steps: [bash("make", "ok")] }] }]);
  const { new_path } = await pareJson(["handoff", path, "--to", "claude"], { home });
  assert.match((await sentOf(home, new_path)).said, /not finished in Pi\.\]$/);
});

Deno.test("Cursor can be the source, and a session without a folder moves to the current one", async () => {
  using home = scratch();
  const setting = { id: crypto.randomUUID(), cwd: "", start: 0, usage: 0 }, cwd = home.mkdir("shop");
  for (const [at, { records }] of CURSOR_DIALECTS.entries()) {
    const path = home.write(`chat${at}.jsonl`, toLines(records(workingStory(2), setting)));
    const record = await pareJson(["handoff", path, "--to", "copilot"], { home, cwd });
    assert.deepEqual([record.prompts, record.answers, record.cwd], [2, 2, cwd]);
    assert.match(record.warnings[0], /names no folder/);
  }
});

Deno.test("a hand-off needs another agent that can resume it", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(1));
  const refusal = async (...flags) => (await pare(["handoff", path, ...flags], { home })).stderr;
  assert.match(await refusal(), /--to claude\|codex/);
  assert.match(await refusal("--to", "cursor"), /not one of/);
  assert.match(await refusal("--to", "claude"), /Claude Code's already[^]*pare trim/);
  assert.equal(home.files().length, 1);
});

Deno.test("the new session follows the agent's settings: Codex's provider, and Pi's model and folder", async () => {
  using home = scratch();
  home.write(".codex/config.toml", 'model_provider = "azure"\n');
  home.write(".pi/agent/settings.json", '{"defaultProvider":"acme","defaultModel":"big","sessionDir":"~/talks"}');
  const { path } = install(home, claude, workingStory(1));
  const written = async (to) => (await pareJson(["handoff", path, "--to", to], { home })).new_path;
  assert.match(Deno.readTextFileSync(await written("codex")), /"model_provider":"azure"/);
  const ofPi = await written("pi");
  assert.ok(ofPi.startsWith(home.join("talks")));
  assert.match(Deno.readTextFileSync(ofPi), /"provider":"acme"/);
});

Deno.test({
  name: "--resume starts the other agent in the session's folder, and a failed import leaves nothing",
  async fn() {
    using home = scratch();
    const cwd = home.mkdir("shop"), { path } = install(home, claude, workingStory(1), { cwd });
    const env = withClient(home, "codex");
    const printed = succeeded(await pare(["handoff", path, "--to", "codex", "--resume"], { home, env }));
    assert.match(printed, /Claude Code → Codex[^]*shop\nresume\n[\w-]{36}\n$/);

    const failed = await pare(["handoff", path, "--to", "opencode"], {
      home,
      env: withStandIn(home, 2, "fails half way"),
    });
    assert.equal(failed.code, 1);
    assert.deepEqual(await pareJson(["list", "--all", "--tool", "opencode"], { home }), []);
  },
});

Deno.test("no result is so long that Codex would cut it, whether a fresh log or the latest step", async () => {
  using home = scratch();
  const remark = (n: number) => `Remark ${n} says why. ${"é".repeat(200)}`;
  const responses = Array.from(
    { length: 50 },
    (_, n) => ({ text: remark(n), steps: [bash(`make ${n}`, listing("a"))] }),
  );
  const long = { prompt: "Build", responses: [...responses, { text: "Built." }] };
  const last = turn("Show it", "Shown.", [bash("cat big", `${listing("lastRows", 600)}\n${"🙂".repeat(5000)}`)]);
  const fork = (await pareJson(["trim", install(home, claude, [long, last]).path, "--keep", "1"], { home })).new_path;
  const { new_path } = await pareJson(["handoff", fork, "--to", "codex", "--keep", "1"], { home });
  const messages = await pareRecords(["cat-msg", new_path], { home }), { results } = await sentOf(home, new_path);
  assert.ok(messages.every(({ text }) => Buffer.byteLength(text) < 12_000));
  const counts = [/Remark \d+ /g, /lastRows/g, /🙂/g].map((pattern) => results.match(pattern)?.length);
  assert.deepEqual(counts, [50, 600, 5000]);
});

Deno.test("a hand-off into the client that it runs in says what to type there, once", async () => {
  using home = scratch();
  const { id } = installSource(home, codex), env = { CLAUDE_CODE_SESSION_ID: crypto.randomUUID() };
  const printed = succeeded(await pare(["handoff", id, "--to", "claude", "--resume"], { home, env }));
  assert.equal(printed.match(/type this in Claude Code:\n +\/resume /g)?.length, 1);
});

Deno.test("each message keeps its time and the name of its agent, also after a round trip and a trim", async () => {
  using home = scratch();
  const { path } = install(home, codex, workingStory(3));
  const spoken = async (path) =>
    (await pareJson(["show", path, "--full"], { home })).messages
      .filter(({ text, live }) => live && /^(prompt|answer) \d/.test(text)).map((
        { text, timestamp },
      ) => [text, timestamp]);
  const there = (await pareJson(["handoff", path, "--to", "claude"], { home })).new_path;
  const { uuid: parentUuid } = Deno.readTextFileSync(there).trim().split("\n").map(JSON.parse).findLast((l) => l.uuid);
  const timestamp = new Date(Date.now() + 1).toISOString(), own = { role: "assistant", content: "SAID IN CLAUDE" };
  const lines = [
    { type: "user", uuid: "u", parentUuid, timestamp, message: { role: "user", content: "go on" } },
    { type: "assistant", uuid: "a", parentUuid: "u", timestamp: new Date(Date.now() + 2).toISOString(), message: own },
  ];
  Deno.writeTextFileSync(there, lines.map((line) => `${JSON.stringify(line)}\n`).join(""), { append: true });
  const back = (await pareJson(["handoff", there, "--to", "codex"], { home })).new_path;
  const trimmed = (await pareJson(["trim", back, "--keep", "0"], { home })).new_path;
  const original = await spoken(path);
  assert.equal(original.length, 6);
  for (const copy of [there, back, trimmed]) {
    assert.deepEqual(await spoken(copy), original);
    const names = succeeded(await pare(["read", copy], { home })).match(/^(Codex|Claude Code)(?= {2}|$)/gm);
    assert.deepEqual(names, ["Codex", "Codex", "Codex", "Claude Code"]);
  }
});

Deno.test("the new agent is told of the other's instruction files, and of no file that it reads itself", async () => {
  using home = scratch();
  home.mkdir("shop/.git"), home.write("shop/CLAUDE.md", "Be brief."), home.write("shop/web/AGENTS.md", "Use tabs.");
  const told = async (source, to) => {
    const { path } = installSource(home, source, { cwd: home.join("shop/web") });
    const { said } = await sentOf(home, (await pareJson(["handoff", path, "--to", to], { home })).new_path);
    return /so read them: (.*)/.exec(said)?.[1];
  };
  assert.deepEqual(
    [await told(claude, "codex"), await told(codex, "claude"), await told(codex, "pi")],
    ["../CLAUDE.md", "AGENTS.md", undefined],
  );
});
