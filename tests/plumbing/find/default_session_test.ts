import assert from "node:assert/strict";
import { claude, codex } from "../../support/dialects/mod.ts";
import { pare, pareRecords } from "../../support/run_pare.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { install, turn } from "../../support/story.ts";

/** A session in each folder, the first the oldest. */
function sessionsIn(home: Scratch, ...folders: string[]): string[] {
  return folders.map((folder, at) => {
    const { id, path } = install(home, at % 2 ? codex : claude, [turn("Go", "Done.")], { cwd: home.mkdir(folder) });
    Deno.utimeSync(path, at + 1, at + 1);
    return id;
  });
}

async function chosen(home: Scratch, folder: string, env = {}): Promise<string> {
  return (await pareRecords(["ls-blocks"], { home, cwd: home.join(folder), env }))[0].session_id;
}

Deno.test("the enclosing session wins, and a stale variable leaves the project's newest", async () => {
  using home = scratch();
  home.mkdir("shop/.git");
  const [old, newest] = sessionsIn(home, "shop", "shop/api", "blog");
  assert.equal(await chosen(home, "shop"), newest);
  assert.equal(await chosen(home, "shop", { CLAUDE_CODE_SESSION_ID: old }), old);
  assert.equal(await chosen(home, "shop", { CLAUDE_CODE_SESSION_ID: "gone", PI_SESSION_FILE: "/gone.jsonl" }), newest);
});

Deno.test("a repository inside this one is another project", async () => {
  using home = scratch();
  for (const folder of ["shop", "shop/vendor"]) home.mkdir(`${folder}/.git`);
  const [own] = sessionsIn(home, "shop", "shop/vendor");
  assert.equal(await chosen(home, "shop"), own);
});

Deno.test("no project's session is chosen from the home folder, even if that is a repository", async () => {
  using home = scratch();
  home.mkdir(".git");
  sessionsIn(home, "shop");
  for (const cwd of [home.path, home.mkdir("blog")]) {
    const { code, stderr } = await pare(["ls-blocks"], { home, cwd });
    assert.deepEqual([code, stderr.split("\n")[0]], [1, `pare: no session is named, and none was started in ${cwd}`]);
  }
});
