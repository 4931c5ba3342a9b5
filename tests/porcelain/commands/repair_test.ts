import assert from "node:assert/strict";
import { API_DAMAGE, endInError, installApiDamage } from "../../support/api_damage.ts";
import { claude } from "../../support/dialects/mod.ts";
import { pare, pareJson, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";

const endingIn = (home, text: string) =>
  installApiDamage(home, { dialect: claude, change: (all) => endInError(all, text) });

Deno.test("info and fsck point to repair, which says what was wrong and what it removes", async () => {
  using home = scratch();
  const path = installApiDamage(home, API_DAMAGE.find(({ code }) => code === "server-tool")!);
  assert.match(succeeded(await pare(["info", path], { home })), /will not resume whole\. At @3, .*\n {2}pare repair/);
  assert.match((await pare(["fsck", path], { home })).stdout, /To mend it in a fork: pare repair/);
  const printed = succeeded(await pare(["repair", path], { home }));
  assert.match(
    printed,
    /error server-tool\n {2}@3: it is a call [^]*Removed 1 call \(server-tool\): @3\nRemoved 1 result \(.*\): @3\n/,
  );
  const { removed, new_path } = await pareJson(["repair", path], { home });
  assert.deepEqual(removed.map(({ index, block, change }) => [index, block, change]), [[3, 0, "dropped"], [
    3,
    1,
    "dropped",
  ]]);
  assert.equal((await pareJson(["info", new_path], { home })).error_count, 0);
});

Deno.test("where repair can do nothing, fsck does not advise it, and it says why", async () => {
  using home = scratch();
  for (const text of ["400 prompt is too long: 250000 tokens", "400 messages.3.content.0.citations: not allowed"]) {
    const path = endingIn(home, text), fsck = await pare(["fsck", path], { home });
    assert.deepEqual([fsck.code, fsck.stdout.includes(text), fsck.stdout.includes("pare repair")], [1, true, false]);
    const repair = await pare(["repair", path], { home });
    assert.deepEqual([repair.code, repair.stderr.includes("cannot be mended"), repair.stderr.includes(text)], [
      1,
      true,
      true,
    ]);
  }
});

Deno.test("for a warning, fsck advises the flag without which repair does nothing", async () => {
  using home = scratch();
  const path = installApiDamage(home, { dialect: claude, change: (all) => all.at(-1).message.content[0].extra = 1 });
  assert.match(succeeded(await pare(["fsck", path], { home })), /pare repair \S+ --warnings\n$/);
  assert.equal((await pareJson(["repair", path], { home })).new_path, null);
  assert.equal((await pareJson(["repair", path, "--warnings"], { home })).saved, true);
});

Deno.test("--tool is refused for a file that is plainly another agent's", async () => {
  using home = scratch();
  const { code, stderr } = await pare(["trim", endingIn(home, "529"), "--tool", "codex"], { home });
  assert.deepEqual([code, /a session of Claude Code, not of Codex/.test(stderr)], [1, true]);
});
