import assert from "node:assert/strict";
import { getEncoding } from "js-tiktoken";
import { claude, DIALECTS } from "../../support/dialects/mod.ts";
import { pare, pareJson, shell, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, compaction, install, turn, workingStory } from "../../support/story.ts";

const cl100k = getEncoding("cl100k_base");

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: info is the list entry with exact counts`, async () => {
    using home = scratch();
    const story = [
      turn("old", "Old.", [bash("ls", "a")]),
      compaction("Summary"),
      turn("新しい 🙂", "New.", [bash("ls", "b")]),
    ];
    const { path, id } = install(home, dialect, story), lines = Deno.readTextFileSync(path).trimEnd().split("\n");
    const info = await pareJson(["info", id], { home }), [entry] = await pareJson(["list"], { home });
    assert.deepEqual(info, { ...info, ...entry });
    assert.deepEqual(
      [
        info.total_messages,
        info.visible_messages,
        info.tool_use_count,
        info.tool_result_count,
        info.orphan_result_indices,
      ],
      [lines.length, 4, 2, 2, []],
    );
    assert.equal(info.estimated_tokens, lines.reduce((sum, line) => sum + cl100k.encode(line).length, 0));
    const { messages } = await pareJson(["show", id, "--include-hidden"], { home });
    assert.equal(info.context_tokens, messages.reduce((sum, message) => sum + message.context_tokens, 0));
    assert.equal(info.user_messages, messages.filter(({ role }) => role === "user").length);
    assert.equal(info.assistant_messages, messages.filter(({ role }) => role === "assistant").length);
  });

  Deno.test(`${dialect.name}: info draws the context and names a command that works`, async () => {
    using home = scratch();
    install(home, dialect, workingStory(8));
    const text = succeeded(await pare(["info"], { home }));
    assert.match(text, /tool results +\S+ +\d+% █+/);
    assert.match(succeeded(await shell(/pare trim .*/.exec(text)[0], { home })), /% less/);
  });
}

Deno.test("a result without a call is listed, with the command to mend it", async () => {
  using home = scratch();
  const change = (records) => void (records[1].message.content = [{ type: "text", text: "no call" }]);
  const { path } = install(home, claude, [turn("Run it", "Ran.", [bash("ls", "a")])], { change });
  assert.deepEqual((await pareJson(["info", path], { home })).orphan_result_indices, [2]);
  assert.match(succeeded(await pare(["info", path], { home })), /pare repair /);
});

Deno.test("no control character of a transcript reaches the terminal", async () => {
  using home = scratch();
  const evil = "\x1b]0;title\x07\x1b[2J\x9b31m text",
    story = [turn(evil, evil, [bash(evil, evil, true)]), turn("no, wrong", "Ok.")];
  const { path } = install(home, claude, story, { change: (records) => void (records[0].gitBranch = evil) });
  const { new_path } = await pareJson(["delete", path, "--indices", "0"], { home });
  for (
    const args of [
      ...[["info"], ["heatmap"], ["suggest"], ["show", "--full", "--include-hidden"], ["show", "--full", "--json"]],
      ...[["cut", "1-4", "-n"], ["delete", "--indices", "0", "-n"], ["diff", new_path]],
    ]
  ) {
    const text = succeeded(await pare([...args, path], { home }));
    assert.match(text, /text/, args[0]);
    assert.doesNotMatch(text, /[^\P{Cc}\n]/u, args[0]);
  }
});

Deno.test("info names what to cut only if something stands out", async () => {
  using home = scratch();
  const talk = (n: number) => turn(`Part ${n}: ${"more words ".repeat(120)}`, "Noted.", [bash(`true ${n}`, "")]);
  const even = install(home, claude, Array.from({ length: 50 }, (_, n) => talk(n))).id;
  assert.deepEqual(await pareJson(["suggest", even], { home }), []);
  assert.match(succeeded(await pare(["info", even], { home })), /Nothing stands out.*\n +pare cut \S+ --turn N/);
  const heavy = install(home, claude, [turn("Explain", "more words ".repeat(9000)), talk(0)]).id;
  const text = succeeded(await pare(["info", heavy], { home }));
  assert.match(text, /Heaviest turns\n +turn 0 +\d+k +\d+% +0 steps +Explain\n +turn 1 .* 1 step +Part 0/);
  const commands = text.match(/pare cut .*/g)!;
  assert.equal(commands.length, 2);
  for (const command of commands) assert.match(succeeded(await shell(`${command} -n`, { home })), /\(9\d% less\)/);
  const { heaviest_turns } = await pareJson(["info", heavy], { home });
  assert.deepEqual(heaviest_turns.map(({ turn, steps }) => [turn, steps]), [[0, 0], [1, 1]]);
});
