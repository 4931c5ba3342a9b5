import assert from "node:assert/strict";
import * as fc from "fast-check";
import { PareError } from "../../../plumbing/errors.ts";
import { placesOf } from "../../../plumbing/model/bodies.ts";
import { pickStale } from "../../../plumbing/pick/stale/pick_stale.ts";
import { pairClosure } from "../../../plumbing/plan/pair_closure.ts";
import { readSession } from "../../../plumbing/read/read_session.ts";
import { MARK_OPS } from "../../../porcelain/tui/editor/mark.ts";
import { clearing, toggling } from "../../../porcelain/tui/editor/marking.ts";
import { Marks } from "../../../porcelain/tui/editor/marks.ts";
import { trimProposal } from "../../../porcelain/tui/editor/proposal.ts";
import { childrenOf, topRows } from "../../../porcelain/tui/editor/rows.ts";
import { ALL_DIALECTS } from "../../support/dialects/mod.ts";
import { scratch } from "../../support/scratch.ts";
import { compaction, install, workingStory } from "../../support/story.ts";

for (const dialect of ALL_DIALECTS) {
  const open = () =>
    readSession(install(scratch(), dialect, [...workingStory(1), compaction("So far"), ...workingStory(4)]).path);

  Deno.test(`after any keys, ${dialect.label ?? dialect.name} rows show what pair-closure does, and undo leads back`, async () => {
    const session = await open(), places = placesOf(session.messages);
    const withInside = (row) => [row, ...childrenOf(session, row).flatMap(withInside)];
    const rows = topRows(session).flatMap(withInside);
    const press = fc.tuple(fc.constantFrom(...MARK_OPS, "clear"), fc.nat(rows.length - 1));
    const property = fc.property(fc.array(press, { maxLength: 12 }), (presses) => {
      const marks = new Marks(session, [], () => {});
      for (const [op, at] of presses) {
        try {
          marks.change(op === "clear" ? clearing(marks, [rows[at]]) : toggling(marks, [rows[at]], op));
        } catch (error) {
          if (!(error instanceof PareError)) throw error;
        }
      }
      const closed = pairClosure(session, marks.all().map(({ edit }) => edit)).filter(({ op }) => op !== "flatten");
      const opAt = ({ message, at }) =>
        closed.find(({ index, block = at }) => index === message.index && block === at)?.op;
      assert.deepEqual(places.map((place) => marks.effectOn(place)?.op), places.map(opAt));
      while (marks.undo());
      assert.deepEqual([marks.count, marks.removed], [0, { turns: 0, tokens: 0 }]);
    });
    fc.assert(property, { seed: 6, numRuns: 200 });
  });

  Deno.test(`a ${dialect.label ?? dialect.name} trim, turned into marks and back, closes to the same edits`, async () => {
    const session = await open(), trim = pickStale(session), { marks, rest } = trimProposal(trim);
    assert.ok(marks.length);
    const again = [...rest, ...marks.map(({ edit }) => edit)];
    assert.deepEqual(pairClosure(session, again), pairClosure(session, trim));
  });
}
