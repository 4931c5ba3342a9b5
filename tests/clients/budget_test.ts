import assert from "node:assert/strict";
import { countTokens } from "../../plumbing/tokens/count_tokens.ts";
import { pare, pareJson, succeeded } from "../support/run_pare.ts";
import { type ClientName, compare, Lab, textsOf, withClients } from "./harness/mod.ts";

const PROMPTS = ["one do:huge=3000 with:think HUGE REASON", "two do:huge=3000 HUGE", "three do:huge=3000 HUGE"];
const BUDGET = 1500;

for (const client of ["claude", "codex", "pi"] as ClientName[]) {
  withClients(`${client} sends no more of a trim than its budget, and every prompt`, async () => {
    using lab = new Lab(client);
    const source = await lab.record(PROMPTS);
    const { new_path } = await pareJson(["trim", source, "--budget", String(BUDGET)], lab);
    const { before, after, faults, promptsLost } = await compare(source, new_path, { bindThinking: true });
    // What the client injects comes on top of a budget.
    const tokens = ({ items }) =>
      countTokens(
        new TextEncoder().encode(items.filter(({ kind }) => kind !== "injected").map(({ text }) => text).join("\n")),
      );
    assert.deepEqual([...faults, ...promptsLost], []);
    // A budget is met by the estimate, and this count is exact.
    assert(tokens(after) <= BUDGET * 1.05 && tokens(before) > 5 * BUDGET, `${tokens(before)} became ${tokens(after)}`);
  });
}

withClients(
  "Claude Code goes on in a session that was trimmed in place, and gets it back whole after a rollback",
  async () => {
    using lab = new Lab("claude", { bindThinking: true });
    const path = await lab.record(PROMPTS.slice(0, 2));
    const { new_path, snapshot } = await pareJson(["trim", path, "--keep", "0", "--in-place"], lab);
    const trimmed = await lab.resume(path);
    assert.deepEqual([new_path, trimmed.errors, trimmed.text.includes("\n1500\n")], [path, [], false]);
    assert.equal(textsOf(trimmed, "prompt").length, 3);
    succeeded(await pare(["rollback", snapshot], lab));
    const restored = await lab.resume(path);
    assert.deepEqual([restored.errors, restored.text.includes("\n1500\n")], [[], true]);
  },
);
