import assert from "node:assert/strict";
import { CLIENTS, codexHistory, compare, Lab, PROBE, replay, textsOf, withClients } from "./mod.ts";
import { anthropicErrors } from "./mocks/anthropic_errors.ts";
import { openaiErrors } from "./mocks/openai_errors.ts";

const PROMPTS = ["first do:bash with:think TOOL REASON", "second"];

for (const client of CLIENTS) {
  withClients(`${client} records a session and sends all of it on resume`, async () => {
    using lab = new Lab(client);
    const request = await lab.resume(await lab.record(PROMPTS));
    assert.deepEqual(request.errors, []);
    assert.equal(request.compactedFirst, false);
    assert.deepEqual(textsOf(request, "prompt").map((text) => text.trim()), [...PROMPTS, PROBE]);
    assert.match(textsOf(request, "result").join(), /hello-from-bash|tool-output/);
    assert.match(textsOf(request, "answer").at(-1), /second/);
    assert.notEqual(textsOf(request, "thinking").length, 0);
  });

  withClients(`a comparison names what ${client} no longer sends, and a compaction replaces the history`, async () => {
    using lab = new Lab(client);
    const path = await lab.record(PROMPTS.slice(0, 1));
    const shorter = lab.home.write("shorter.jsonl", Deno.readFileSync(path));
    await lab.record([`second ${"word ".repeat(60)}`.trim()], path);
    const { faults, promptsLost, answersLost } = await compare(path, shorter);
    assert.deepEqual([faults, promptsLost.length, answersLost.length], [[], 1, 1]);
    assert.match(promptsLost[0], /^second/);

    const { text } = await replay(await lab.record(["/compact"], path));
    assert.match(text, /summary of the earlier/i);
    assert.doesNotMatch(text, /hello-from-bash|tool-output/);
  });
}

withClients("Codex displays each recorded turn", async () => {
  using lab = new Lab("codex");
  const turns = await codexHistory(await lab.record(["first TOOL", "second"]));
  assert.deepEqual(turns.map((items) => items.map(({ type }) => type)), [
    ["userMessage", "commandExecution", "agentMessage"],
    ["userMessage", "agentMessage"],
  ]);
  assert.equal(turns[1][0].text, "second");
});

Deno.test("both mocks refuse a call that has no result", () => {
  const prompt = { role: "user", content: "hello" };
  const call = { role: "assistant", content: [{ type: "tool_use", id: "a", name: "Bash", input: {} }] };
  assert.deepEqual(anthropicErrors([prompt, call, prompt]), ["messages.1: tool_use without tool_result: a"]);
  assert.deepEqual(openaiErrors([prompt, { type: "function_call", call_id: "a", name: "shell", arguments: "{}" }]), [
    "no output for call a",
  ]);
});
