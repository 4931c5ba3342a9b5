import assert from "node:assert/strict";
import * as fc from "fast-check";
import { checkSession, pairClosure, PareError, readSession, relink, type Session, writeFork } from "../../../mod.ts";
import { blockText, threadPlaces } from "../../../plumbing/model/bodies.ts";
import { isMended } from "../../../plumbing/model/fault.ts";
import { findRepairs } from "../../../plumbing/pick/pick_repairs.ts";
import { DIALECTS } from "../../support/dialects/mod.ts";
import { errorsOf, inHome } from "../../support/forks.ts";
import { damaged, damages } from "../../support/random_damage.ts";
import { scratch } from "../../support/scratch.ts";
import { stories } from "../../support/stories.ts";
import { type Dialect, install, readRecords } from "../../support/story.ts";

/** The ids of calls, and so the letters of references, follow from the session's. */
const ID = "5eeded00-0000-4000-8000-000000000001";
const RUNS = { seed: 20270102, numRuns: 120 };

/** The errors that say why a file is beyond repair. */
const NAMED = ["unknown-format", "empty-session", "empty-fork"];

/** The prompts and answers that are sent. */
function spoken(session: Session): string[] {
  return threadPlaces(session).filter(({ message, block }) => message.live && /prompt|answer/.test(block.kind))
    .flatMap((place) => blockText(session, place).match(/(prompt|remark|answer) \d+ /g) ?? []);
}

async function repair(path: string): Promise<"whole" | "mended" | "named"> {
  const session = await readSession(path), { edits, left } = findRepairs(session);
  assert.equal(edits.length > 0, checkSession(session).some((fault) => isMended(fault)));
  if (!edits.length) return left.some(({ severity }) => severity === "error") ? "named" : "whole";
  const { new_path } = await writeFork(session, relink(session, pairClosure(session, edits)));
  const fork = await readSession(new_path!), kept = spoken(fork);
  assert.deepEqual(errorsOf(fork), []);
  assert.deepEqual(spoken(session).filter((text) => !kept.includes(text)), [], "all that was said is kept");
  return "mended";
}

/** Cursor's chats as lines. They have no compactions. */
const cursor: Dialect = {
  name: "cursor",
  path: ({ id }) => `${id}.jsonl`,
  records: (story, { id: composerId }) =>
    story.filter((entry) => "prompt" in entry).flatMap(({ prompt, responses }) => [
      { type: 1, text: prompt },
      ...responses.map(({ text = "", steps = [] }) => ({
        type: 2,
        text,
        toolFormers: steps.map(({ tool, target }) => ({ toolCallId: target, name: tool, rawArgs: target })),
        toolResults: steps.map(({ target, result }) => ({ toolCallId: target, result })),
      })),
    ]).map((bubble, at) => ({ composerId, bubble: { bubbleId: `b${at}`, ...bubble } })),
};

for (const dialect of [...DIALECTS, cursor]) {
  Deno.test(`${dialect.name}: repair of any damage passes fsck, or says what cannot be mended`, async () => {
    const outcomes = { whole: 0, mended: 0, named: 0 };
    await fc.assert(
      fc.asyncProperty(stories, damages, async (story, chosen) => {
        using home = inHome(scratch());
        const { path } = install(home, dialect, story, { id: ID });
        Deno.writeTextFileSync(path, damaged(readRecords(path), chosen));
        const outcome = await repair(path).catch((error) => {
          if (error instanceof PareError && NAMED.includes(error.code)) return "named";
          throw error;
        });
        outcomes[outcome]++;
      }),
      RUNS,
    );
    assert(outcomes.mended > RUNS.numRuns / 4 && outcomes.named < RUNS.numRuns / 20, JSON.stringify(outcomes));
  });
}
