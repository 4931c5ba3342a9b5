import assert from "node:assert/strict";
import { shell, succeeded } from "../support/run_pare.ts";
import { setUp, setup } from "./compaction.ts";
import { codexHistory, Lab, textsOf, withClients } from "./harness/mod.ts";

/** Notes in Codex's settings what its terminal UI does when the user trusts the hooks. */
async function trustHooks(lab: Lab) {
  const { output } = await lab.shell(`coproc codex app-server 2>/dev/null
    echo '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"tests","version":"1"}}}
    {"id":2,"method":"hooks/list","params":{}}' >&\${COPROC[1]}
    grep -m1 '"id":2' <&\${COPROC[0]}`);
  const tables = JSON.parse(output!).result.data[0].hooks.map(({ key, currentHash }) => {
    const [hook, content] = currentHash.split("/");
    return `\n[hooks.state."${key}"]\ntrusted_hash = "${hook}"\ntrusted_content_hash = "${content}"\n`;
  });
  lab.home.write(".codex/config.toml", lab.home.read(".codex/config.toml") + tables.join(""));
}

const notesOf = (request) => textsOf(request, "injected").filter((text) => text.startsWith("<pare-note>"));

for (const remoteCompaction of [false, true]) {
  withClients(
    `after each ${remoteCompaction ? "remote" : "local"} compaction Codex is told its answers once`,
    async () => {
      using lab = new Lab("codex", { plugins: true, remoteCompaction });
      await setUp(lab);
      await trustHooks(lab);
      const { requests, path } = await lab.converse(["one STEPS=2 PATCH", "/compact", "two HUGE", "/compact", "three"]);
      assert.deepEqual(requests.flatMap(({ errors }) => errors), []);
      const [note, ...others] = notesOf(requests.at(-1));
      assert.deepEqual(others, []);
      assert.match(note, /Answer to: one[^]*Answer to: two/);
      assert.doesNotMatch(note, /long log/);

      // The model's shell has no `pare` on its PATH, and runs the commands as they are written.
      const run = async (line: string) => succeeded(await shell(line, { ...lab, env: { PATH: "/usr/bin:/bin" } }));
      const [search, recall] = [...note.matchAll(/`(.*?)`/g)].map(([, line]) => line);
      assert.match(await run(search.replace("WORDS", "'step 2, line 333'")), /output of step 2, line 333/);
      assert.match(
        await run(recall.replace("REF", /Steps: (\S+)/.exec(note)![1])),
        /output of step 1[^]*output of step 2/,
      );
      assert.match(await run(`${recall.replace("recall REF", "fsck")} ${path}`), /no faults/);
    },
  );
}

withClients("typing pare in Codex writes a fork without a request, and the fork's logs can be run", async () => {
  using lab = new Lab("codex", { plugins: true });
  await setUp(lab);
  await trustHooks(lab);
  assert.match((await setup(lab, "--status")).output!, /installed and working/);
  const source = await lab.record(["one HUGE PATCH", "two HUGE TOOL"]);
  assert.deepEqual((await lab.converse(["pare"], source)).requests, []);
  const fork = lab.home.files(".codex/sessions").map((name) => lab.home.join(name)).find((path) => path !== source)!;
  assert.equal((await codexHistory(fork)).length, 2);

  await lab.resume(fork);
  const request = await lab.resume(fork), [hint, ...others] = notesOf(request);
  assert.deepEqual([request.errors, others], [[], []]);
  const call = /pare recall [\d:-]+/.exec(textsOf(request, "call")[0])![0];
  const line = call.replace("pare recall", /run `(.*)`/.exec(hint)![1]);
  assert.match(succeeded(await shell(line, { ...lab, env: { PATH: "/usr/bin:/bin" } })), /very long log/);

  const shim = lab.home.files(".local/state").find((name) => name.endsWith("bin/pare"))!;
  lab.home.write(shim, "#!/bin/sh\nexit 1");
  const broken = await lab.converse(["/compact", "three"], source);
  assert.deepEqual([broken.failure, textsOf(broken.requests.at(-1)!, "prompt").at(-1)], [undefined, "three"]);
  await setup(lab, "--remove --yes");
  assert.doesNotMatch(lab.home.read(".codex/config.toml"), /pare@pare|hooks/);
});
