import assert from "node:assert/strict";
import { claude, codex, pi } from "../../support/dialects/mod.ts";
import { has } from "../../support/lacks.ts";
import { pare, shell, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { install, toLines, turn } from "../../support/story.ts";
import { withClient } from "../../support/with_client.ts";

const STORY = [turn("Fix it", "Done.")];
const FOLDER = has("any character in a file name") ? `it's a "$HOME" \`id\`` : "it's a (b) & $c";

for (const [dialect, flag] of [[claude, "--resume"], [codex, "resume"], [pi, "--session"]] as const) {
  Deno.test(`${dialect.name}: a folder with spaces, quotes and $ resumes, run or printed`, async () => {
    using home = scratch();
    const cwd = home.mkdir(FOLDER), { id, path } = install(home, dialect, STORY, { cwd });
    const options = { home, env: withClient(home, dialect.name) },
      expected = `${cwd}\n${flag}\n${dialect === pi ? path : id}\n`;
    assert.equal(succeeded(await pare(["resume", id], options)), expected);
    assert.equal(succeeded(await shell(succeeded(await pare(["resume", id, "--print"], options)), options)), expected);
  });
}

Deno.test("a session in a second Claude Code folder resumes with that folder set", async () => {
  using home = scratch();
  const { id } = install(home, claude, STORY);
  Deno.renameSync(home.join(".claude"), home.join("work"));
  home.write(".config/pare/config.jsonc", '{ "claude": { "configDirs": ["~/.claude", "~/work"] } }');
  const output = succeeded(await pare(["resume", id], { home, env: withClient(home, "claude") }));
  assert.equal(output, `${home.path}\n--resume\n${id}\n${home.join("work")}\n`);
});

Deno.test("a folder that is gone is named", async () => {
  using home = scratch();
  const { id } = install(home, claude, STORY, { cwd: home.join("gone") });
  const { code, stderr } = await pare(["resume", id], { home, env: withClient(home, "claude") });
  assert.deepEqual([code, stderr.split("\n")[0]], [1, `pare: the session's folder is gone: ${home.join("gone")}`]);
});

Deno.test("an edit that cannot be resumed as asked is refused before it is written", async () => {
  using home = scratch();
  const lines = ["user", "assistant", "user", "assistant"].map((role) => ({ role, message: { content: "Hello" } }));
  const path = home.write("chat.jsonl", toLines(lines)), files = home.files();
  const { code, stderr } = await pare(["delete", path, "--from-top", "1", "--resume"], { home });
  assert.deepEqual([code, stderr.split("\n")[0]], [1, "pare: Cursor cannot resume an edited session"]);
  assert.deepEqual(home.files(), files);
});
