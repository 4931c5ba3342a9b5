import assert from "node:assert/strict";
import { claude, codex } from "../support/dialects/mod.ts";
import { AGENTS, ANSWERS, installSource, PROMPTS } from "../support/handoffs.ts";
import { lacks } from "../support/lacks.ts";
import { PARE_BIN } from "../support/run_pare.ts";
import { type ClientName, Lab, PROBE, textsOf, withClients } from "./harness/mod.ts";

/** Runs pare where it finds the client and its settings, as after the client's first start. */
async function handOff(lab: Lab, paths: string[], to: string) {
  const script = paths.map((path) => `'${PARE_BIN}' handoff '${path}' --to ${to} --keep 1 --json > '${path}.out'`);
  assert.equal((await lab.shell(script.join(" && "))).failure, undefined);
  return paths.map((path) => JSON.parse(Deno.readTextFileSync(`${path}.out`)));
}

for (const target of AGENTS) {
  withClients(`${target.name} resumes a hand-off from each of the other agents`, async () => {
    using lab = new Lab(target.name as ClientName);
    const sources = AGENTS.filter((source) => source !== target);
    const paths = sources.map((source) => installSource(lab.home, source, { cwd: lab.cwd }).path);
    for (const { agent, new_path, new_session_id } of await handOff(lab, paths, target.name)) {
      const request = await lab.resume(new_path.endsWith(".db") ? `${new_path}#${new_session_id}` : new_path);
      assert.deepEqual([agent, request.errors, request.compactedFirst], [agent, [], false]);
      const prompts = textsOf(request, "prompt").map((text) => text.split("\n")[0]);
      assert.deepEqual([prompts, textsOf(request, "answer")], [[...PROMPTS, PROBE], ANSWERS]);
      assert.match(textsOf(request, "injected").join(), /This conversation comes from/);
      assert.match(textsOf(request, "result").join(), /BUILD_OUTPUT[^]*LATEST_OUTPUT/);
      assert.doesNotMatch(request.text, /REWOUND|PRIVATE_THOUGHT/);
      const offered = JSON.stringify(request.body.tools);
      for (const call of textsOf(request, "call")) assert.ok(offered.includes(`"name":"${call.split(" ")[0]}"`), call);
    }
  });
}

withClients("Claude Code finds a hand-off in a deep folder, and goes on with a model of its own", async () => {
  using lab = new Lab("claude");
  const cwd = lab.home.mkdir(`${"deep é ".repeat(20)}/${"and deeper ".repeat(9)}end`);
  await handOff(lab, [installSource(lab.home, codex, { cwd }).path], "claude");
  const { failure, requests: [request] } = await lab.shell(`cd '${cwd}' && claude --continue -p onward`);
  assert.deepEqual([failure, request.errors, textsOf(request, "answer")], [undefined, [], ANSWERS]);
  assert.match(String(request.body.model), /^claude-\w+/);
});

/** Opens a terminal UI, waits for the last answer, sends a prompt, and prints the screen once that is answered. */
const inTerminal = (command: string) => `
  screen() { tmux -S ~/tmux capture-pane -p -S -200; }
  await() { for _ in $(seq 200); do screen | grep -qi "$1" && return; sleep 0.2; done; screen; exit 1; }
  tmux -u -S ~/tmux -f /dev/null new-session -d -x 120 -y 60 "${command}; sleep 99"
  await '${ANSWERS[2]}'
  tmux -S ~/tmux send-keys -l 'onward'
  await onward
  for _ in $(seq 20); do tmux -S ~/tmux send-keys Enter; sleep 0.5; screen | grep -qi 'answer to' && break; done
  await 'answer to'
  screen`;

// A headless run passes where these fail: Codex needs a provider that it knows, and Pi the cost of each answer.
for (const target of lacks("tmux") ? [] : ["codex", "pi"] as const) {
  withClients(`the terminal UI of ${target} shows a hand-off, and goes on with it`, async () => {
    // Codex would offer the successor of a model that it knows.
    using lab = new Lab(target, { model: "mock-1" });
    const [{ resume_command }] = await handOff(lab, [installSource(lab.home, claude, { cwd: lab.cwd }).path], target);
    const { output, failure, requests } = await lab.shell(inTerminal(resume_command));
    assert.deepEqual([failure, requests[0]?.errors], [undefined, []]);
    assert.match(output!, /prompt one[^]*answer one[^]*prompt three[^]*answer three[^]*onward/);
  });
}
