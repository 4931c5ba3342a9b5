import assert from "node:assert/strict";
import { findProject, subfolderIn } from "../../../plumbing/find/listing/find_project.ts";
import { lacks } from "../../support/lacks.ts";
import { run, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";

Deno.test("a repository is one project from each of the worktrees that git made", {
  ignore: lacks("git"),
}, async () => {
  using home = scratch();
  const main = home.mkdir("main"), side = home.join("side tree");
  const git = async (...args: string[]) => succeeded(await run("git", args, { home, cwd: main }));
  await git("init");
  await git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Start");
  await git("worktree", "add", "-b", "side", side);
  const fromMain = findProject(home.mkdir("main/src")), fromSide = findProject(side);
  assert.deepEqual([fromMain.folders, fromSide.folders], [[main, side], [side, main]]);
  assert.equal(fromMain.id, fromSide.id);
});

Deno.test("a submodule is a project of its own", () => {
  using home = scratch();
  home.mkdir("main/.git/modules/lib");
  home.write("main/lib/.git", "gitdir: ../.git/modules/lib\n");
  assert.deepEqual(findProject(home.join("main/lib")).folders, [home.join("main/lib")]);
});

Deno.test("a folder is named from the nearest worktree, and a longer name is not inside it", () => {
  const project = { id: "/a/.git", root: "/a", folders: ["/a", "/a/trees/b"] };
  const names = ["/a", "/a/src/", "/a/trees/b/docs", "/ab"].map((folder) => subfolderIn(project, folder));
  assert.deepEqual(names, ["", "src", "docs", undefined]);
});
