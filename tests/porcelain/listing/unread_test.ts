import assert from "node:assert/strict";
import { claude } from "../../support/dialects/mod.ts";
import { pare } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { install, turn } from "../../support/story.ts";

const ID = "0a1b2c3d-1111-4222-8333-444455556666";

for (
  const [label, file] of [
    ["OpenCode", `.local/share/opencode/storage/session/global/ses_${ID}.json`],
    ["Copilot CLI", `.copilot/session-state/${ID}.jsonl`],
    ["Codex", `.codex/sessions/rollout-2025-05-01-${ID}.json`],
    ["Cursor", `.cursor/chats/9f86d081/${ID}/store.db`],
  ]
) {
  Deno.test(`a session of ${label} that pare sees and does not read is named`, async () => {
    using home = scratch();
    install(home, claude, [turn("Fix it", "Done.")]);
    home.write(file, "{}");
    const [list, search, read] = await Promise.all(
      [["list"], ["search", "fix"], ["read", "0a1b2c3d"]].map((args) => pare(args, { home })),
    );
    for (const { stderr } of [list, search]) assert.match(stderr, new RegExp(`left out 1 session of ${label} in `));
    assert.match(read.stderr, /which pare does not read/);
  });
}

Deno.test("a chat that has a transcript too is not called unread", async () => {
  using home = scratch();
  home.write(`.cursor/chats/9f86d081/${ID}/store.db`, "");
  home.write(
    `.cursor/projects/shop/agent-transcripts/${ID}/${ID}.jsonl`,
    '{"role":"user","message":{"content":"Fix it"}}\n',
  );
  const { stdout, stderr } = await pare(["list"], { home });
  assert.deepEqual([stdout.includes("Fix it"), stderr], [true, ""]);
});
