import assert from "node:assert/strict";
import { readSession } from "../../../mod.ts";
import { readEditLog } from "../../../plumbing/storage/edit_log.ts";
import { forkOf, inHome } from "../../support/forks.ts";
import { pareJson } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { toLines } from "../../support/story.ts";
import { bytesOf, snapshots } from "./setup.ts";

const lines = ["one", "two", "three"].flatMap((content) =>
  ["user", "assistant"].map((role) => ({ role, message: { content } }))
);

Deno.test("a Cursor side-car is replaced after a snapshot, and rollback brings it back", async () => {
  using home = scratch();
  const path = home.write("chat.jsonl", toLines(lines));
  const remove = (index: string, ...flags: string[]) =>
    pareJson(["delete", path, "--indices", index, ...flags], { home });
  const first = await remove("0"), bytes = bytesOf(first.new_path);
  await remove("2", "--dry-run");
  assert.deepEqual([first.snapshot, await snapshots(home)], [null, []]);

  const second = await remove("2");
  assert.equal(second.new_path, first.new_path);
  assert.notDeepEqual(bytesOf(first.new_path), bytes);
  await pareJson(["rollback", second.snapshot], { home });
  assert.deepEqual([bytesOf(first.new_path), home.read("chat.jsonl")], [bytes, toLines(lines)]);
});

Deno.test("the log goes on saying what a side-car needs if its replacement fails at the last moment", async () => {
  using home = inHome(scratch());
  const session = await readSession(home.write("chat.jsonl", toLines(lines)));
  await forkOf(session, [{ index: 0 }]);
  const before = readEditLog(), { linkSync } = Deno;
  Deno.linkSync = () => {
    throw new Error("this volume has no hard links");
  };
  try {
    await assert.rejects(forkOf(session, [{ index: 2 }]), /hard link/);
  } finally {
    Deno.linkSync = linkSync;
  }
  assert.deepEqual(readEditLog(), before);
});
