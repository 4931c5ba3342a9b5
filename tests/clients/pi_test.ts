import assert from "node:assert/strict";
import { append, COMPACTED, DAMAGES, installDamage, THREE, toVersion1 } from "../plumbing/agents/pi/sessions.ts";
import { pi } from "../support/dialects/pi.ts";
import { pareJson } from "../support/run_pare.ts";
import { scratch } from "../support/scratch.ts";
import { install } from "../support/story.ts";
import { compare, Lab, PROBE, replay, textsOf, withClients } from "./harness/mod.ts";

withClients("Pi resumes a trim of its own session, and a trim of that after more work", async () => {
  using lab = new Lab("pi");
  const source = await lab.record(["one REASON HUGE", "two REASON PARALLEL", "three REASON TOOL PATCH"]);
  const { new_path } = await pareJson(["trim", source, "--keep", "1"], lab);
  const { faults, promptsLost, answersLost, before, after } = await compare(source, new_path);
  assert.deepEqual([...faults, ...promptsLost, ...answersLost], []);
  assert.ok(after.text.length < before.text.length / 2);
  assert.match(after.text, /pare recall/);

  await lab.record(["four REASON HUGE", "five TOOL"], new_path);
  const request = await lab.resume((await pareJson(["trim", new_path, "--keep", "1"], lab)).new_path);
  assert.deepEqual(request.errors, []);
  assert.equal(textsOf(request, "answer").length, 5);
});

for (const change of [undefined, toVersion1]) {
  withClients(`Pi keeps the compaction of version ${change ? 1 : 3} through a deletion and a trim`, async () => {
    using home = scratch();
    const { path } = install(home, pi, COMPACTED, { change });
    for (const args of [["delete", path, "--indices", "3"], ["trim", path]]) {
      const { errors, text } = await replay((await pareJson(args, { home })).new_path);
      assert.deepEqual(errors, []);
      assert.deepEqual(text.match(/the summary|prompt (one|two|three)/g), [
        "the summary",
        "prompt two",
        "prompt three",
      ]);
    }
  });
}

withClients("Pi stays on its branch when that branch's last turn is deleted", async () => {
  using home = scratch();
  const change = (all) => append(all, { type: "message", parentId: all[6].id, message: all[11].message });
  const { new_path } = await pareJson(["delete", install(home, pi, THREE, { change }).path, "--indices", "15"], {
    home,
  });
  assert.deepEqual(textsOf(await replay(new_path), "prompt"), ["prompt one", PROBE]);
});

withClients("Pi compacts a session whose counters are near the limit, and not its fork", async () => {
  using home = scratch();
  const { path } = install(home, pi, THREE, { usage: 395_000 });
  assert.equal((await replay(path)).compactedFirst, true);
  const request = await replay((await pareJson(["delete", path, "--indices", "7"], { home })).new_path);
  assert.deepEqual([request.compactedFirst, request.errors], [false, []]);
});

withClients("Pi sends the whole conversation after each repair", async (t) => {
  for (const damage of DAMAGES) {
    await t.step(damage.name, async () => {
      using lab = new Lab("pi");
      const { path, whole } = installDamage(lab.home, damage);
      const { errors, compactedFirst, text } = await lab.resume(
        (await pareJson(["repair", path, "--warnings"], lab)).new_path,
      );
      assert.deepEqual([errors, compactedFirst, whole.filter((said) => !text.includes(said))], [[], false, []]);
    });
  }
});
