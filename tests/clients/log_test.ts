import assert from "node:assert/strict";
import { pare, pareJson, shell, succeeded } from "../support/run_pare.ts";
import { DIALECTS } from "../support/dialects/mod.ts";
import { scratch } from "../support/scratch.ts";
import { bash, install, listing } from "../support/story.ts";
import { CLIENTS, compare, Lab, PROBE, textsOf, withClients } from "./harness/mod.ts";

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

for (const dialect of DIALECTS.filter(({ name }) => CLIENTS.some((client) => client === name))) {
  withClients(`${dialect.name} sends all the narration of a very long stretch`, async () => {
    using home = scratch();
    const responses = Array.from({ length: 80 }, (_, n) => ({
      text: `Part ${n} is next. ${"Это длинное замечание. ".repeat(20)}`,
      steps: [bash(`make check${n}`, listing("rows", 10))],
    }));
    const { path } = install(home, dialect, [{ prompt: "go", responses: [...responses, { text: "done" }] }]);
    const { new_path } = await pareJson(["trim", path], { home });
    const { faults, answersLost } = await compare(path, new_path, dialect.name === "codex" ? { model: "gpt-5.4" } : {});
    assert.deepEqual([...faults, ...answersLost], []);
  });
}
