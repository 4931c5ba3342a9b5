import assert from "node:assert/strict";
import { lsSessions, searchSessions } from "../../../mod.ts";
import { claude, codex, DIALECTS } from "../../support/dialects/mod.ts";
import { inHome } from "../../support/forks.ts";
import { scratch } from "../../support/scratch.ts";
import { install, turn } from "../../support/story.ts";

const files =
  "\n# Files mentioned by the user:\n\n## Port the importer…: /h/pasted-text.txt\n\n## My request for Codex:\n";
const mail = (body: string) => `<teammate-message teammate_id="lead" color="red">\n${body}\n</teammate-message>`;

const WRAPPED = [
  ...DIALECTS.map((dialect) => [dialect, "<system-reminder>\nBe brief.\n</system-reminder>\n\nPort it", "Port it"]),
  [codex, files, "Port the importer…"],
  [codex, `${files}Port this`, "Port this"],
  [claude, mail("Port the cache"), "From lead: Port the cache"],
  [claude, `<system-reminder>Be brief.</system-reminder>${mail("Port that")}`, "From lead: Port that"],
  [claude, '<pasted_content id="1">\nPort the queue\n</pasted_content>', "Port the queue"],
];

for (const [dialect, prompt, request] of WRAPPED) {
  Deno.test(`${dialect.name}: "${request}" is listed and found without its wrapping`, async () => {
    using home = inHome(scratch());
    install(home, dialect, [turn(prompt, "Done.")]);
    const [{ title, first_prompt }] = await lsSessions(), [{ matches }] = await searchSessions("port");
    assert.deepEqual([title, first_prompt, matches[0].snippet], [request, request, request]);
  });
}

Deno.test("the client's notice that a teammate is idle is no prompt", async () => {
  using home = inHome(scratch());
  install(home, claude, [turn("Port it", "Done."), turn(mail('{"type":"idle_notification"}'), "Noted.")]);
  assert.equal((await lsSessions())[0].last_prompt, "Port it");
});

Deno.test("a session starts with its first prompt, also if lines of a later time stand before that", async () => {
  using home = inHome(scratch());
  const queued = { type: "queue-operation", operation: "enqueue", timestamp: "2026-06-01T15:00:00.000Z" };
  install(home, claude, [turn("one", "ok")], { change: (all) => [queued, ...all] });
  assert.match((await lsSessions())[0].started!, /^2026-06-01T09:00/);
});
