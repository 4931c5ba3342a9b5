import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { VERSION } from "../../porcelain/version.ts";
import { lacks } from "../support/lacks.ts";
import { run, shell, succeeded } from "../support/run_pare.ts";
import { scratch } from "../support/scratch.ts";
import { assertTrims } from "./assert_trims.ts";
import { ROOT } from "./release_server.ts";

const ignore = lacks("sh", "symbolic links");
const built = scratch(), program = built.join("Jo's build/pare");

Deno.test.beforeAll(() => {
  if (ignore) return;
  execFileSync(Deno.execPath(), ["run", "-A", "scripts/build.ts", built.join("Jo's build")], { cwd: ROOT });
});

Deno.test(
  "the launcher runs through a link, among another project's files, and leaves HOME empty",
  { ignore },
  async () => {
    using home = scratch();
    using project = scratch();
    for (const name of ["deno.json", "deno.lock", "package.json"]) project.write(name, "{ not JSON");
    Deno.symlinkSync(program, project.join("link"));
    assert.equal(succeeded(await shell("./link --version", { home, cwd: project.path })), `pare ${VERSION}\n`);
    assert.deepEqual([...Deno.readDirSync(home.path)], []);
    await assertTrims(project.join("link"));
  },
);

Deno.test("the launcher follows relative links, also out of a folder that is a link", { ignore }, async () => {
  built.mkdir("links/deep");
  Deno.symlinkSync("../../Jo's build/pare", built.join("links/deep/first"));
  Deno.symlinkSync("first", built.join("links/deep/second"));
  Deno.symlinkSync("links/deep", built.join("bin"));
  assert.equal(succeeded(await run(built.join("bin/second"), ["--version"])), `pare ${VERSION}\n`);
});

Deno.test("the launcher needs neither a HOME nor a PATH", { ignore }, async () => {
  assert.equal(succeeded(await run("env", ["-i", program, "--version"])), `pare ${VERSION}\n`);
});

Deno.test("a program that pare starts sees the user's variables and none of the launcher's", { ignore }, async () => {
  using home = scratch();
  const installer = home.write("install.sh", "env");
  const PATH = home.mkdir("bin");
  for (const tool of ["/bin/sh", "/usr/bin/env"]) Deno.symlinkSync(tool, `${PATH}/${tool.split("/").at(-1)}`);
  const seen = async (more) => {
    const env = { PATH, PARE_INSTALLER_URL: `file://${installer}`, PARE_INSTALL_DIR: "bin", ...more };
    return succeeded(await run(program, ["update"], { home, env })).match(/^(.*DENO(?!_TLS)|pare_|PATH=).*/gm).sort();
  };
  assert.deepEqual(await seen({}), [`PATH=${PATH}`]);
  assert.deepEqual(await seen({ DENO_DIR: "/mine" }), ["DENO_DIR=/mine", `PATH=${PATH}`]);
});

Deno.test("a timed command starts from a few files, which load none of Node's modules", { ignore }, () => {
  for (const command of ["trim", "cut", "delete", "fsck", "list"]) {
    const files = new Set([`./${command}.js`]);
    // The loop also visits the files that it adds.
    for (const file of files) {
      const code = Deno.readTextFileSync(`${program}.d/${file}`);
      for (const [, imported] of code.matchAll(/(?:\bfrom|\bimport) ?"(\.\/[^"]+\.js|node:\w+)"/g)) {
        assert.doesNotMatch(imported, /^node:/, command);
        files.add(imported);
      }
    }
    assert(files.size >= 2 && files.size <= 4, `${command} starts from ${files.size} files`);
  }
});
