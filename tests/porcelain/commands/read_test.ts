import assert from "node:assert/strict";
import stringWidth from "string-width";
import { rolledBack } from "../../plumbing/agents/codex/rollouts.ts";
import { claude, codex, DIALECTS, pi } from "../../support/dialects/mod.ts";
import { pare, PARE_COMMAND, pareJson, pareRecords, succeeded } from "../../support/run_pare.ts";
import { scratch, scratchEnv } from "../../support/scratch.ts";
import { bash, compaction, install, listing, turn, workingStory } from "../../support/story.ts";

const step = bash("make", "tool output");
const indented = (output: string) => output.split("\n").filter((line) => /^ /.test(line)).map((line) => line.trim());

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: read shows prompts, answers and step counts, from before compactions too`, async () => {
    using home = scratch();
    const story = [
      turn("one", "1", [step, [step, step]]),
      compaction("First"),
      turn("two", "2"),
      compaction("Second", true),
      turn("three", "3", [step]),
    ];
    const output = succeeded(await pare(["read", install(home, dialect, story).id], { home }));
    assert.match(output, /^one\n.* · 6 messages · started 2026-06-01 09:00 · last active /);
    assert.deepEqual(indented(output), ["one", "⋯ 3 tool steps", "1", "two", "2", "three", "⋯ 1 tool step", "3"]);
    assert.equal(output.match(/^Compacted/gm)?.length, 2);
  });
}

Deno.test("a branch that was rewound is left out", async () => {
  using home = scratch();
  const { id } = install(
    home,
    claude,
    [turn("one", "1"), turn("wrong", "no"), turn("two", "2"), compaction("Summary")],
    {
      change: (records) => void (records[4].parentUuid = records[1].uuid),
    },
  );
  assert.deepEqual(indented(succeeded(await pare(["read", id], { home }))), ["one", "1", "two", "2"]);
});

Deno.test("a turn that was rolled back before a compaction is left out", async () => {
  using home = scratch();
  const story = [turn("one", "1"), turn("wrong", "no"), turn("two", "2")];
  const { id } = install(home, codex, story, {
    change: (records) => {
      const { timestamp } = records.at(-1),
        payload = { replacement_history: [{ type: "compaction", encrypted_content: "x" }] };
      return [...rolledBack(1)(records), { timestamp, type: "compacted", payload }];
    },
  });
  assert.deepEqual(indented(succeeded(await pare(["read", id], { home }))), ["one", "1", "two", "2"]);
});

Deno.test("parallel steps before a compaction all count, whichever of them ended last", async () => {
  using home = scratch();
  const { id } = install(home, claude, [turn("one", "1", [[step, step, step]]), compaction("Summary")], {
    change: (records) => {
      const holding = (type: string) => records.filter(({ message }) => message?.content[0]?.type === type);
      const calls = holding("tool_use"), results = holding("tool_result");
      results.forEach((result, at) => result.parentUuid = calls[at].uuid);
      holding("text").find(({ type }) => type === "assistant").parentUuid = results[0].uuid;
    },
  });
  assert.deepEqual(indented(succeeded(await pare(["read", id], { home }))), ["one", "⋯ 3 tool steps", "1"]);
});

Deno.test("the summary of a branch that was left is shown, and is no compaction", async () => {
  using home = scratch();
  const { id } = install(home, pi, [turn("one", "1"), turn("wrong", "no")], {
    change: (records) => {
      const { id: parentId, timestamp } = records.find(({ message }) => message?.role === "assistant");
      return [...records, { type: "branch_summary", id: "5eed", parentId, timestamp, summary: "A dead end." }];
    },
  });
  const output = succeeded(await pare(["read", id], { home }));
  assert.deepEqual(indented(output), ["one", "1", "A dead end."]);
  assert.match(output, /^Summary of another branch/m);
});

Deno.test("text is wrapped at the reading width, and does nothing to the terminal", async () => {
  using home = scratch();
  home.write(".config/pare/config.jsonc", '{ "readingWidth": 40 }');
  const { id } = install(home, claude, [turn("Go", `\x1b[31m${"漢字🙂".repeat(30)}\n- ${"word ".repeat(20)}`)]);
  const output = succeeded(await pare(["read", id], { home }));
  assert.equal(Math.max(...output.split("\n").map((line) => stringWidth(line))), 40);
  assert.ok(!output.includes("\x1b"));
  assert.match(output, /^ {2}- word.*\n {4}word/m);
});

Deno.test("--follow prints each new message once, when its line is whole", async () => {
  using home = scratch();
  const { path } = install(home, claude, [turn("one", "1"), turn("two", "2")]);
  const whole = Deno.readTextFileSync(path), cut = whole.indexOf('"two"');
  Deno.writeTextFileSync(path, whole.slice(0, cut));
  await using child = new Deno.Command(PARE_COMMAND[0], {
    args: [...PARE_COMMAND.slice(1), "read", path, "--follow"],
    clearEnv: true,
    env: scratchEnv(home.path),
    stdout: "piped",
  }).spawn();
  let output = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    output += text;
    if (output.endsWith("  1\n")) Deno.writeTextFileSync(path, whole.slice(cut), { append: true });
    if (output.endsWith("  2\n")) break;
  }
  assert.deepEqual(indented(output), ["one", "1", "two", "2"]);
});

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: turns have cut's numbers, and --turn and --tools work on a trimmed fork too`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, workingStory(5));
    const { new_path } = await pareJson(["trim", path, "--keep", "1"], { home });
    for (const session of [path, new_path]) {
      const read = async (...flags) => succeeded(await pare(["read", session, ...flags], { home }));
      const turns = (await pareRecords(["ls-turns", session], { home })).map(({ turn, preview }) => [turn, preview]);
      const shown = (await read()).matchAll(/^You {2}\S+ {2}turn (\d+)\n {2}(.*)/gm);
      assert.deepEqual(Array.from(shown, ([, turn, prompt]) => [Number(turn), prompt]), turns);
      assert.deepEqual((await read("--turn", "1,3-9")).match(/answer \d/g), ["answer 1", "answer 3", "answer 4"]);
      const opened = await read("--turn", "1", "--tools");
      assert.match(opened, /▸ \w+ \(failed\)\n {4}\$ make check1\n[^▸]*│ 60 +const total59 = checkRows1/);
      assert.deepEqual([opened.match(/▸/g).length, /Rows[^1]|tool step/.test(opened)], [3, false]);
    }
  });

  Deno.test(`${dialect.name}: --sent has the live blocks whole, and nothing that was compacted or folded`, async () => {
    using home = scratch();
    const story = [turn("EARLY", "gone", [step]), compaction("SUMMARY"), ...workingStory(4)];
    const { path } = install(home, dialect, story);
    const sent = async (session) => succeeded(await pare(["read", session, "--sent"], { home }));
    const whole = await sent(path);
    assert.ok(whole.includes("SUMMARY") && whole.includes(listing("readRows0")) && !whole.includes("tool output"));
    const trimmed = await sent((await pareJson(["trim", path, "--keep", "1"], { home })).new_path);
    assert.ok(trimmed.includes("pare folded") && !trimmed.includes(listing("readRows0")));
  });
}

Deno.test("a turn that is not there, and flags that contradict each other, are refused by name", async () => {
  using home = scratch();
  const { id } = install(home, claude, [turn("one", "1"), turn("wrong", "no"), turn("two", "2")], {
    change: (records) => void (records[4].parentUuid = records[1].uuid),
  });
  const refusals = [
    [["--turn", "3"], /no turn 3: its turns are 0 to 2/],
    [["--turn", "1"], /nothing of turn 1.*\n.*--at @2/],
    [["--sent", "--html"], /--sent and --html do not go together/],
  ];
  for (const [flags, message] of refusals) {
    const { code, stdout, stderr } = await pare(["read", id, ...flags], { home });
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, message);
  }
});
