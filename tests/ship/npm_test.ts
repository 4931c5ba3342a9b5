import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { claude } from "../support/dialects/claude.ts";
import { lacks } from "../support/lacks.ts";
import { run, succeeded } from "../support/run_pare.ts";
import { type Scratch, scratch } from "../support/scratch.ts";
import { install, workingStory } from "../support/story.ts";
import { assertTrims } from "./assert_trims.ts";
import { ROOT } from "./release_server.ts";

const ignore = lacks("npm", "git", "symbolic links");

// npm keeps the real environment, which has its registry and its cache.
const call = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });

/** A new repository with the files of this work tree, committed or not. */
function checkout(folder: Scratch): string {
  const names = call(ROOT, "git", "ls-files", "--cached", "--others", "--exclude-standard").trim().split("\n");
  for (const name of names.filter((name) => existsSync(`${ROOT}/${name}`))) {
    folder.write(`checkout/${name}`, Deno.readFileSync(`${ROOT}/${name}`));
  }
  const git = (...args) => call(folder.join("checkout"), "git", "-c", "user.name=test", "-c", "user.email=", ...args);
  git("init");
  git("add", ".");
  git("commit", "--no-gpg-sign", "--no-verify", "-m", "All");
  return folder.join("checkout");
}

async function assertStartsNodeOnce(program: string): Promise<void> {
  assert.match(Deno.readLinkSync(program), /pare\.mjs$/);
  const { code, stderr } = await run(program, ["show", "two words"]);
  assert.deepEqual([code, stderr.includes("two words")], [1, true]);
  assert.match(Deno.readLinkSync(program), /npm\/pare$/);
  await assertTrims(program);
}

async function assertInstalled(folder: Scratch): Promise<void> {
  Deno.removeSync(folder.join("checkout"), { recursive: true });
  const program = folder.join("global/bin/pare");
  await assertStartsNodeOnce(program);
  assert.match((await run(program, ["update"])).stderr, /installed by npm/);
}

Deno.test("the packed tarball gives a command and a typed library, with the checkout gone", { ignore }, async () => {
  using folder = scratch();
  const packed = call(checkout(folder), "npm", "pack", "--silent", "--pack-destination", folder.path);
  const tarball = folder.join(packed.trim());
  call(folder.path, "npm", "install", "--global", "--prefix", "global", "--ignore-scripts", tarball);
  await assertInstalled(folder);
  call(folder.path, "npm", "install", "--global", "--prefix", "global", tarball);
  succeeded(await run(folder.join("global/bin/pare"), ["--version"]));
  call(folder.path, "npm", "uninstall", "--global", "--prefix", "global", "pare");
  assert.deepEqual(folder.files("global"), []);

  folder.write("project/package.json", "{}");
  call(folder.join("project"), "npm", "install", tarball);
  await assertStartsNodeOnce(folder.join("project/node_modules/.bin/pare"));
  const script = folder.write(
    "project/turns.ts",
    `import { lsTurns, readSession } from "pare";
    const count: number = [...await lsTurns(await readSession(Deno.args[0]))].length;
    console.log(String(count));
    // @ts-expect-error: this compiles only if the types are missing
    const _: string = lsTurns;`,
  );
  const args = ["run", "-A", "--check", script, install(folder, claude, workingStory(20)).path];
  assert.equal(
    succeeded(await run(Deno.execPath(), args, { home: folder, env: { DENO_NO_UPDATE_CHECK: "1" } })),
    "20\n",
  );
});

Deno.test("a git URL gives a command, with the checkout gone", { ignore }, async () => {
  using folder = scratch();
  call(folder.path, "npm", "install", "--global", "--prefix", folder.join("global"), `git+file://${checkout(folder)}`);
  await assertInstalled(folder);
});
