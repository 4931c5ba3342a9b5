import assert from "node:assert/strict";
import { basename } from "../../plumbing/storage/paths.ts";
import { filesHolding } from "../support/holding.ts";
import { pare } from "../support/run_pare.ts";
import { Lab, withClients } from "./harness/mod.ts";

const WORDS = "wombat-importer";

async function purged(lab: Lab) {
  const session = await lab.record([`mend the ${WORDS} do:bash TOOL`]);
  const { code, stdout } = await pare(["rm", session, "--purge", "--yes", "--json"], lab);
  const left = JSON.parse(stdout).text_left, named = left.map(({ path }) => basename(path));
  const holding = filesHolding(lab.home, WORDS).map((file) => basename(file).replace(/-wal$/, ""));
  assert.deepEqual([code, holding.filter((name) => !named.includes(name))], [1, []]);
  return left;
}

withClients("codex: rm --purge names the databases that keep text, and a command that clears them", async () => {
  using lab = new Lab("codex");
  const [{ hint }] = await purged(lab),
    commands = Array.from(hint.matchAll(/`(codex .*?)`/g), ([, command]) => command);
  const { output } = await lab.shell(commands.join(" && "));
  const { stdout } = await pare(["redact", "--dry-run", "--json"], { ...lab, stdin: WORDS });
  const inRows = JSON.parse(stdout).files.filter(({ path, problem }) =>
    path.endsWith(".sqlite") && !/VACUUM/.test(problem)
  );
  assert.deepEqual(inRows, [], output);
});

withClients("copilot: rm --purge names the search index, without which the client goes on", async () => {
  using lab = new Lab("copilot");
  const [{ path }] = await purged(lab);
  for (const file of lab.home.files()) if (lab.home.join(file).startsWith(path)) Deno.removeSync(lab.home.join(file));
  assert.deepEqual(filesHolding(lab.home, WORDS), []);
  await lab.record(["two"]);
});
