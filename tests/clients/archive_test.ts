import assert from "node:assert/strict";
import { cleanUp } from "../plumbing/recall/setup.ts";
import { referencesIn } from "../support/forks.ts";
import { pareJson } from "../support/run_pare.ts";
import { CLIENTS, Lab, withClients } from "./harness/mod.ts";

for (const client of CLIENTS) {
  withClients(
    `${client}: an archived source goes on working, is restored after rm, and outlives its clean-up`,
    async () => {
      using lab = new Lab(client);
      const source = await lab.record(["one do:huge HUGE", "two do:bash TOOL"]);
      const { new_path: fork, new_session_id } = await pareJson(["trim", source, "--keep", "0"], lab);
      const successor = async () => (await pareJson(["list"], lab)).find(({ path }) => path === source).superseded_by;
      assert.equal(await successor(), new_session_id);
      assert.deepEqual([(await lab.resume(source)).errors, await successor()], [[], null]);

      const { removed: [{ snapshot }] } = await pareJson(["rm", source, "--yes"], lab);
      await pareJson(["rollback", snapshot], lab);
      assert.match((await lab.resume(source)).text, /one do:huge/);

      cleanUp(source);
      const { errors, text } = await lab.resume(fork);
      const [{ blocks, files = [] }] = await pareJson(["recall", referencesIn(Deno.readTextFileSync(fork))[0]], lab);
      assert.deepEqual([errors, /pare recall/.test(text), blocks[0].kind], [[], true, "call"]);
      // Codex keeps the rest of a long output nowhere, and Copilot CLI only until it exits.
      const kept = files.filter(({ path }) => path && Deno.statSync(path).size > 200_000);
      assert.equal(kept.length, client === "claude" || client === "pi" ? 1 : 0);
    },
  );
}
