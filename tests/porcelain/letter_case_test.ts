import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { workingSession } from "../plumbing/storage/setup.ts";
import { filesHolding } from "../support/holding.ts";
import { pare, pareJson } from "../support/run_pare.ts";
import { scratch } from "../support/scratch.ts";

Deno.test("a path in other letters names the same session where the system says so, and else none", async () => {
  using home = scratch();
  const { path, id } = workingSession(home), shouted = path.toUpperCase();
  if (!existsSync(shouted)) return assert.match((await pare(["trim", shouted], { home })).stderr, /no such file/);
  const { new_path, new_session_id } = await pareJson(["trim", shouted, "--in-place"], { home });
  assert.deepEqual([new_path, new_session_id], [path, id]);
  await pareJson(["rm", shouted, "--purge", "--yes"], { home });
  assert.deepEqual(filesHolding(home, "prompt 1"), []);
});
