// What `setup` does with any client. The real ones are in tests/clients.
import assert from "node:assert/strict";
import { pare, pareJson } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { denoCommand, writeProgram } from "../../support/with_client.ts";

/** Pi's commands, as far as `setup` uses them. A start loads the shared module, which runs pare as Node would. */
const PI = `
  import { pathToFileURL } from "node:url";
  const [command, folder] = Deno.args, settings = Deno.env.get("HOME") + "/.pi/agent/settings.json";
  const run = ([program, ...args]) => {
    if (program.endsWith(".cmd")) throw new Error("Node starts no batch file");
    const { code, stdout } = new Deno.Command(program, { args }).outputSync();
    return Promise.resolve({ exitCode: code, stdout: new TextDecoder().decode(stdout), stderr: "" });
  };
  if (command === "--mode") {
    const { health } = await import(pathToFileURL(JSON.parse(Deno.readTextFileSync(settings)).packages[0] + "/shared.js"));
    Deno.writeTextFileSync(Deno.env.get("PARE_CHECK"), await health(run));
  } else Deno.writeTextFileSync(settings, JSON.stringify({ packages: command === "install" ? [folder] : [] }));`;

Deno.test("a Claude Code that is too old gets no extension, and is told to update", async () => {
  using home = scratch();
  const env = writeProgram(
    home,
    "claude",
    denoCommand(home.write("claude.js", 'console.log("2.1.325 (Claude Code)")')),
  );
  const { stdout, stderr, code } = await pare(["setup", "claude", "--yes"], { home, env });
  assert.match(stdout, /not installed: version 2\.1\.325 is too old[^]*claude update/, `${code}: ${stdout}${stderr}`);
  assert.deepEqual([code, home.files(".local/state")], [1, []]);
});

Deno.test("pare carries the extension that it installs, and the extension can start it", async () => {
  using home = scratch();
  const env = { ...writeProgram(home, "pi", denoCommand(home.write("pi.js", PI))), XDG_STATE_HOME: home.join("a & b") };
  const state = async (...flags: string[]) => (await pareJson(["setup", "pi", ...flags], { home, env }))[0].state;
  assert.deepEqual([await state("--yes"), await state("--status")], ["working", "working"]);
  const [folder] = JSON.parse(home.read(".pi/agent/settings.json")).packages;
  const source = Deno.readTextFileSync(new URL("../../../porcelain/extensions/pi/pare.js", import.meta.url));
  assert.equal(Deno.readTextFileSync(`${folder}/pi/pare.js`), source);
  await state("--remove", "--yes");
  assert.deepEqual([await state("--status"), home.files("a & b")], ["absent", []]);
});
