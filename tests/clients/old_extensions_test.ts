// Users update pare and do not run `setup` again. testdata/extensions-1 has what they then still have installed.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { PARE_BIN } from "../support/run_pare.ts";
import { setUp, setup } from "./compaction.ts";
import { Lab, textsOf, withClients } from "./harness/mod.ts";

const OLD = `${import.meta.dirname}/../../testdata/extensions-1`;
const encoded = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

/** Installs the extension as the client knows it, and puts the old files in its place. Gives its folder. */
async function installOld(lab: Lab): Promise<string> {
  await setUp(lab);
  const { output, failure } = await lab.shell(`set -e; folder=$(echo ~/.local/state/pare/extensions/*/pare)
    rm -r "$folder"; cp -r '${OLD}/${lab.client}' "$folder"; chmod -R u+w "$folder"; chmod +x "$folder/bin/pare"
    find "$folder" -type f -exec sed -i "s|/home/user/bin/pare|${PARE_BIN}|g; s|/home/user/extension|$folder|g" {} +
    echo -n "$folder"`);
  assert.equal(failure, undefined);
  return output!;
}

const stateOf = async (lab: Lab, words: string) =>
  JSON.parse((await setup(lab, `${words} --json 2>/dev/null`)).output!)[0];

for (const client of ["claude", "pi"] as const) {
  withClients(
    `${client}: the first extension still compacts and recalls, is outdated, and can be updated`,
    async () => {
      using lab = new Lab(client);
      const folder = await installOld(lab), input = { find: "step 1, line 222" };
      const claudeCall = encoded([{ name: "mcp__pare__recall", input }]),
        piCall = encoded({ name: "pare_recall", input });
      const prompts = ["one with:steps=8 STEPS=8", "two", "/compact", `three do:call=${claudeCall} CALL=${piCall}`];
      const { requests, failure, path } = await lab.converse(prompts);
      assert.deepEqual([failure, requests.filter(({ errors, summarises }) => errors.length || summarises)], [
        undefined,
        [],
      ]);
      const results = textsOf(requests.at(-1)!, "result");
      assert.match(results[0], /^<pare-note>\npare folded/);
      assert.match(results.at(-1)!, /output of step 1, line 222 /);
      assert.equal((await stateOf(lab, "--status")).state, "outdated");

      assert.equal((await stateOf(lab, "--yes")).state, "working");
      assert.match(Deno.readTextFileSync(`${folder}/shared.js`), /summarise/);
      const updated = await lab.converse(["four with:steps=2 STEPS=2", "/compact", "five"], path);
      const sent = updated.requests.at(-1)!.items.map(({ text }) => text).join("\n");
      assert.match(sent, /MOCK SUMMARY|Summary of the earlier/);
      assert.match(sent, /one with:steps[^]*pare folded[^]*four with:steps/);
    },
  );
}

withClients("codex: the first hooks are still answered", async () => {
  using lab = new Lab("codex", { plugins: true });
  const path = await lab.record(["one STEPS=8", "two"]), folder = await installOld(lab);
  const [{ command }] = JSON.parse(Deno.readTextFileSync(`${folder}/hooks/hooks.json`)).hooks.UserPromptSubmit[0].hooks;
  const event = JSON.stringify({ hook_event_name: "UserPromptSubmit", prompt: "pare", transcript_path: path });
  assert.match((await lab.shell(`echo '${event}' | ${command}`)).output!, /"decision":"block".*\/resume /);
});

withClients("--status fails on a mistake in the settings, and on a client that lacks a call", async () => {
  using lab = new Lab("pi");
  await setUp(lab);
  lab.home.write("project/.pare.jsonc", '{"compact": {"shore": 0.2}}');
  const { state, message } = await stateOf(lab, "--status");
  assert.match(`${state}: ${message}`, /^failed: .*\.pare\.jsonc.*shore/);
  Deno.removeSync(lab.home.join("project/.pare.jsonc"));

  // As in a version of Pi that had not added this call yet.
  const module = lab.home.files(".local/state").find((name) => name.endsWith("/pi/entries.js"))!;
  lab.home.write(module, lab.home.read(module).replace("pi.getSettings()", "pi.getSettingsOfLater()"));
  assert.match((await stateOf(lab, "--status")).message, /this Pi lacks what a compaction needs \(.*getSettings/);
});
