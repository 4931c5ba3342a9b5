import assert from "node:assert/strict";
import { claude } from "../support/dialects/mod.ts";
import { pare, succeeded } from "../support/run_pare.ts";
import { scratch } from "../support/scratch.ts";
import { install, workingStory } from "../support/story.ts";
import { withClient } from "../support/with_client.ts";

for (const edit of [["trim"], ["repair"], ["delete", "--from-top", "1"], ["cut", "2", "--yes"]]) {
  Deno.test(`${edit[0]} --resume --json starts the agent on the result, and prints only JSON`, async () => {
    using home = scratch();
    const { id } = install(home, claude, workingStory(8)), env = withClient(home, "claude");
    const outcome = await pare([...edit, id, "--resume", "--json"], { home, env });
    assert.ok(outcome.stderr.endsWith(`--resume\n${JSON.parse(succeeded(outcome)).new_session_id ?? id}\n`));
  });
}
