import assert from "node:assert/strict";
import { pare, pareJson, shell, succeeded } from "../support/run_pare.ts";
import { CLIENTS, Lab, PROBE, textsOf, withClients } from "./harness/mod.ts";

const PROMPTS = ["one do:huge=3000 HUGE with:words=400", "two do:parallel do:fail PARALLEL FAIL", "three do:bash TOOL"];
const SET_UPS = [...CLIENTS.map((client) => [client, {}] as const), ["codex", { model: "gpt-6.2-sol" }] as const];

for (const [client, options] of SET_UPS) {
  withClients(
    `${client} ${JSON.stringify(options)} sends logs as calls of its own shell tool, down to the floor`,
    async () => {
      using lab = new Lab(client, options);
      const source = await lab.record(PROMPTS);
      const floor = /floor of ([\d,]+)/.exec((await pare(["trim", source, "--budget", "1"], lab)).stderr)![1];
      for (const flags of [["--keep", "1"], ["--budget", floor.replaceAll(",", "")]]) {
        const request = await lab.resume((await pareJson(["trim", source, ...flags], lab)).new_path);
        assert.deepEqual([request.errors, request.compactedFirst], [[], false]);
        for (const prompt of [...PROMPTS, PROBE]) assert(request.text.includes(prompt), prompt);
        const calls = textsOf(request, "call"), toolOf = (call: string) => call.split(" ")[0];
        assert.equal(toolOf(calls[0]), toolOf(calls.at(-1)!));
        assert.match(textsOf(request, "result")[0], /^<pare-note>\npare folded /);
        const command = /pare recall \d{6}:\d+-\d+/.exec(calls[0])![0];
        assert.match(succeeded(await shell(command, lab)), /\npare folded [^]* → /);
      }
    },
  );
}
