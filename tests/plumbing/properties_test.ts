import assert from "node:assert/strict";
import * as fc from "fast-check";
import {
  checkSession,
  contextTokens,
  lsBlocks,
  pairClosure,
  PareError,
  pickStale,
  readSession,
  recall,
  relink,
  type Selection,
  type Session,
} from "../../mod.ts";
import { itemsBetween } from "../../plumbing/log/items.ts";
import { blockText } from "../../plumbing/model/bodies.ts";
import { ALL_DIALECTS } from "../support/dialects/mod.ts";
import { forkOf, inHome, referencesIn, sent, trimOf } from "../support/forks.ts";
import { scratch } from "../support/scratch.ts";
import { SKIPPED, Skips } from "../support/skips.ts";
import { stories } from "../support/stories.ts";
import { type Dialect, install, readRecords } from "../support/story.ts";

/** The ids of calls, and so the letters of references, follow from the session's. */
const ID = "5eeded00-0000-4000-8000-000000000001";
const RUNS = { seed: 20260601, numRuns: 60 };

const picks = fc.array(fc.record({ at: fc.nat(), op: fc.constantFrom("message", "message", "drop", "stub", "fold") }), {
  minLength: 1,
  maxLength: 4,
});

function selectionOf(session: Session, chosen: { at: number; op: string }[]): Selection[] {
  const blocks = [...lsBlocks(session)], kinds = { stub: ["result", "image"], fold: ["call", "result"] };
  return chosen.flatMap(({ at, op }) => {
    if (op === "message") return at % session.messages.length;
    const fitting = blocks.filter(({ kind }) => kinds[op]?.includes(kind) ?? true);
    return fitting.length ? { ...fitting[at % fitting.length], op } as Selection : [];
  });
}

function holds<T>(
  dialect: Dialect,
  name: string,
  extra: fc.Arbitrary<T>,
  check: (session: Session, value: T) => unknown,
) {
  Deno.test(`${dialect.label ?? dialect.name}: ${name}`, async () => {
    const skips = new Skips();
    await fc.assert(
      fc.asyncProperty(stories, extra, async (story, value) => {
        using home = inHome(scratch());
        const { path } = install(home, dialect, story, { id: ID }), before = Deno.readTextFileSync(path);
        skips.count(await check(await readSession(path), value));
        assert.equal(Deno.readTextFileSync(path), before, "the source is unchanged");
      }),
      RUNS,
    );
    skips.assertFew();
  });
}

/** Looks at the file itself, so that a mistake which the reader and the writer share still shows. */
function assertNothingDangles(path: string) {
  const records = readRecords(path), ids = new Set(records.map((record) => record.uuid ?? record.id));
  for (const { parentUuid, parentId, firstKeptEntryId, compactMetadata } of records) {
    for (const id of [parentUuid, parentId, firstKeptEntryId, ...compactMetadata?.preservedMessages?.uuids ?? []]) {
      assert(!id || ids.has(id), `${id} is not in the fork`);
    }
  }
  const items = records.flatMap(({ type, message, payload }) =>
    type === "response_item" ? payload : [message ?? [], message?.content ?? []].flat()
  );
  const calls = items.filter(({ type }) => /^(tool_use|toolCall|\w+_call)$/.test(type)).map((call) =>
    call.call_id ?? call.id
  );
  const results = items.flatMap((item) =>
    item.tool_use_id ?? item.toolCallId ?? (/_output$/.test(item.type) ? item.call_id : [])
  );
  assert.deepEqual(results.sort(), calls.sort());
}

const spoken = (session: Session) =>
  sent(session).flatMap((text) => text.match(/(prompt|remark|answer|summary) \d+ .*/g) ?? []);

for (const dialect of ALL_DIALECTS) {
  holds(
    dialect,
    "closing or relinking a plan again changes nothing",
    fc.tuple(picks, fc.constantFrom("turn", "pair")),
    (session, [chosen, scope]) => {
      const closed = pairClosure(session, selectionOf(session, chosen), { scope }), linked = relink(session, closed);
      assert.deepEqual(pairClosure(session, closed, { scope }), closed);
      assert.deepEqual(relink(session, linked), linked);
    },
  );

  holds(
    dialect,
    "any selection gives a sound fork that sends all the rest",
    fc.tuple(picks, fc.constantFrom("turn", "pair")),
    async (session, [chosen, scope]) => {
      const fork = await forkOf(session, selectionOf(session, chosen), scope).catch((error) => {
        if (!(error instanceof PareError) || !["empty-fork", "empty-plan"].includes(error.code)) throw error;
      });
      if (!fork) return SKIPPED;
      assertNothingDangles(fork.path);
      assert.deepEqual(checkSession(fork.session), []);
      // At the source's rates: the fork may have lost every line that names the model.
      assert.equal(contextTokens(session, fork.session.thread), fork.record.context_tokens_after);
      const touched = new Set(fork.record.after_auto_pair), left = spoken(fork.session);
      const untouched = {
        ...session,
        thread: session.thread.filter(({ index, fixed }) => !touched.has(index) && !fixed),
      };
      for (const text of spoken(untouched)) assert(left.includes(text), `"${text}" is still sent`);
      for (const text of left) assert(spoken(session).includes(text), `"${text}" was sent before`);
    },
  );

  holds(
    dialect,
    "a trim keeps all that was said, can be recalled exactly, and leaves nothing to trim",
    fc.constantFrom(undefined, 0, 2),
    async (session, keep) => {
      if (!pickStale(session, { keep }).length) return SKIPPED;
      const fork = await trimOf(session, { keep });
      assertNothingDangles(fork.path);
      assert.deepEqual(spoken(fork.session), spoken(session));
      assert.deepEqual(pickStale(fork.session, { keep }), []);
      const recalled = referencesIn(fork.text).flatMap((ref) => recall(session, ref)!.blocks.map(({ text }) => text));
      const inRanges = [...fork.text.matchAll(/pare recall \d{6}:(\d+)-(\d+)/g)]
        .flatMap(([, from, to]) => itemsBetween(session, Number(from), Number(to)))
        .map(({ place }) => blockText(session, place));
      const available = [...sent(fork.session), ...recalled, ...inRanges];
      for (
        const result of sent(session).flatMap((text) => text.match(/^1\tconst.*(?:\n(?!1\t)\d+\tconst.*)*/gm) ?? [])
      ) {
        assert(available.some((text) => text.includes(result)), "each result is kept or recallable");
      }
    },
  );
}
