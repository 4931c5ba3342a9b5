import assert from "node:assert/strict";
import { ALL_DIALECTS, claude } from "../../support/dialects/mod.ts";
import { pare, pareJson, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, install, turn } from "../../support/story.ts";

const LONG = "a line of the answer\n".repeat(50).trim();

for (const dialect of ALL_DIALECTS) {
  Deno.test(`${dialect.label ?? dialect.name}: show previews what was said, and the flags add the rest`, async () => {
    using home = scratch();
    const { path, id } = install(home, dialect, [turn("Run it", LONG, [bash("make", "built")])]);
    const shown = await pareJson(["show", path], { home }), [prompt, answer] = shown.messages;
    assert.deepEqual([shown.path, shown.session_id, shown.visible_messages, shown.messages.length], [path, id, 2, 2]);
    assert.deepEqual([prompt.role, prompt.text, prompt.truncated], ["user", "Run it", false]);
    assert.ok(answer.truncated && answer.text.length <= 400 && !answer.text.includes("\n"));

    const { messages } = await pareJson(["show", path, "--full", "--include-hidden"], { home });
    assert.deepEqual(messages.map(({ index }) => index), [...Array(shown.total_messages).keys()]);
    assert.deepEqual([messages[answer.index].text, messages[answer.index].truncated], [LONG, false]);
    const call = messages.find(({ has_tool_use }) => has_tool_use),
      result = messages.find(({ has_tool_result }) => has_tool_result);
    assert.deepEqual([call.visible, call.tool_use_ids.length, result.tool_result_ids], [false, 1, call.tool_use_ids]);
    assert.match(
      succeeded(await pare(["show", path], { home })),
      new RegExp(`@${prompt.index} user.*\n {4}Run it`),
    );
  });
}

Deno.test("a session with nothing visible is still one JSON value", async () => {
  using home = scratch();
  const { path } = install(home, claude, [{ prompt: "<bash-input>ls</bash-input>", responses: [] }]);
  assert.deepEqual((await pareJson(["show", path], { home })).messages, []);
});
