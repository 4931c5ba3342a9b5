import assert from "node:assert/strict";
import { setUp, setup } from "./compaction.ts";
import { Lab, withClients } from "./harness/mod.ts";

const SETTINGS = { claude: ".claude/settings.json", pi: ".pi/agent/settings.json", codex: ".codex/config.toml" };
const ownFiles = (lab: Lab) => lab.home.files().filter((name) => name.startsWith(".local/state/pare"));

for (const client of ["claude", "pi", "codex"] as const) {
  withClients(`${client}: setup installs, checks and removes, and leaves the settings as they were`, async () => {
    using lab = new Lab(client, { plugins: true });
    if (client !== "codex") lab.home.write(SETTINGS[client], '{ "theme":"dark",\t"env": {} }');
    const state = async (words: string) => {
      const { output, requests } = await setup(lab, `${words} --json 2>/dev/null`);
      assert.deepEqual(requests, []);
      return JSON.parse(output!).map(({ state }) => state).join();
    };
    assert.match((await setup(lab, "")).output!, /, and runs:\n[^]*Pass --yes/);
    const before = lab.home.read(SETTINGS[client]), ready = client === "codex" ? "pending" : "working";
    assert.deepEqual([await state("--status"), ownFiles(lab)], ["absent", []]);
    assert.deepEqual([await state("--yes"), await state("--yes"), await state("--status")], [ready, ready, ready]);
    assert.notEqual(lab.home.read(SETTINGS[client]), before);

    for (const name of ownFiles(lab).filter((name) => /shared\.js$|bin\/pare$/.test(name))) {
      lab.home.write(name, lab.home.read(name).replaceAll("/pare", "/moved"));
    }
    assert.equal(await state("--status"), "failed");

    // The harness writes Codex's settings anew for each run, with the mock's port in them.
    const { output } = await setup(lab, "--remove --yes");
    assert.match(output!, /: removed/);
    const portless = (text: string) => text.replace(/:\d+\/v1/, "").trimEnd();
    assert.deepEqual([portless(lab.home.read(SETTINGS[client])), ownFiles(lab)], [portless(before), []]);
  });
}

withClients("removing keeps what the user has set meanwhile, and takes away a file that was not there", async () => {
  using lab = new Lab("claude");
  await setUp(lab);
  await setup(lab, "--remove --yes");
  assert.ok(!lab.home.files().includes(SETTINGS.claude));
  await setUp(lab);
  lab.home.write(SETTINGS.claude, lab.home.read(SETTINGS.claude).replace("{", '{"theme": "light",'));
  await setup(lab, "--remove --yes");
  assert.deepEqual(JSON.parse(lab.home.read(SETTINGS.claude)), { theme: "light" });
});

withClients("where Claude Code loads no mods, setup installs nothing and gives the way by a fork", async () => {
  using lab = new Lab("claude");
  lab.home.write(SETTINGS.claude, '{"disableAllHooks": true}');
  const { output, failure } = await setup(lab);
  assert.match(output!, /not installed: it does not load mods[^]*\/resume ID[^]*Bash\(pare recall \*\)/);
  assert.match(failure!, /exit status 1/);
  assert.deepEqual([lab.home.read(SETTINGS.claude), ownFiles(lab)], ['{"disableAllHooks": true}', []]);
});
