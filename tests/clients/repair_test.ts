import assert from "node:assert/strict";
import { API_DAMAGE, installApiDamage, WHOLE } from "../support/api_damage.ts";
import { claude } from "../support/dialects/mod.ts";
import { pareJson } from "../support/run_pare.ts";
import { scratch } from "../support/scratch.ts";
import { type ClientName, Lab, replay, withClients } from "./harness/mod.ts";

withClients("the real clients and the mocks show each fault, and send all of its repair", async (t) => {
  for (const damage of API_DAMAGE) {
    await t.step(`${damage.dialect.name}: ${damage.name}`, async () => {
      using home = scratch();
      const path = installApiDamage(home, damage);
      if (damage.refused) {
        const { sent, errors } = await replay(path);
        assert(sent && errors.length, "the mock refuses the source");
      }
      const { errors, text } = await replay((await pareJson(["repair", path], { home })).new_path);
      assert.deepEqual([errors, [...new Set(text.match(/(first|second|third) (prompt|command|output|answer)/g))]], [
        [],
        WHOLE,
      ]);
    });
  }
});

for (const client of ["claude", "codex", "pi"] as ClientName[]) {
  withClients(`fsck quotes a refusal as ${client} records it, and the repair resumes`, async () => {
    using lab = new Lab(client);
    const damage = API_DAMAGE.find(({ dialect, code }) => dialect.name === client && code === "bad-tool-name")!;
    using home = scratch();
    const path = lab.install(installApiDamage(home, damage));
    assert((await lab.resume(path)).errors.length);
    const { mended, new_path } = await pareJson(["repair", path], lab);
    assert.match(mended.find(({ code }) => code === "refused").message, /the API said: .*name/);
    assert.deepEqual((await lab.resume(new_path)).errors, []);
  });
}

for (const block of [{ type: "text", text: "More.", annotations: [] }, { type: "reasoning", text: "Hmm." }]) {
  withClients(
    `Claude Code sends ${Object.keys(block)} as it is, and repair acts once the API has refused it`,
    async () => {
      using lab = new Lab("claude");
      using home = scratch();
      const change = (records) => records.at(-1).message.content.unshift(block);
      const path = lab.install(installApiDamage(home, { dialect: claude, change }));
      assert.equal((await pareJson(["repair", path], lab)).new_path, null);
      assert((await lab.resume(path)).errors.length);
      const { errors, text } = await lab.resume((await pareJson(["repair", path], lab)).new_path);
      assert.deepEqual([errors, WHOLE.filter((said) => !text.includes(said))], [[], []]);
    },
  );
}
