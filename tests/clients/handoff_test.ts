import assert from "node:assert/strict";
import { AGENTS, ANSWERS, installSource, PROMPTS } from "../support/handoffs.ts";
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
