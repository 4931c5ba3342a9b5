import assert from "node:assert/strict";
import * as fc from "fast-check";
import { BudgetError, pickStale, readSession, recall, type Session } from "../../../mod.ts";
import { isLog, logOf } from "../../../plumbing/log/find_logs.ts";
import { blockText, threadPlaces } from "../../../plumbing/model/bodies.ts";
import { threadSteps } from "../../../plumbing/model/steps.ts";
import { recallReference } from "../../../plumbing/recall/recall_reference.ts";
import { SourceReader } from "../../../plumbing/recall/source_reader.ts";
import { foldedBy } from "../../../plumbing/recall/unfold.ts";
import { ALL_DIALECTS } from "../../support/dialects/mod.ts";
import { errorsOf, forkOf, inHome, sent, trimOf } from "../../support/forks.ts";
import { scratch } from "../../support/scratch.ts";
import { SKIPPED, Skips } from "../../support/skips.ts";
import { stories } from "../../support/stories.ts";
import { install } from "../../support/story.ts";

/** The ids of calls, and so the letters of references, follow from the session's. */
const ID = "5eeded00-0000-4000-8000-000000000001";
const RUNS = { seed: 20270102, numRuns: 15 };

const logsOf = (session: Session) => threadSteps(session).flatMap((step) => logOf(session, step) ?? []);
const outputsIn = (text: string) => new Set(text.match(/readRows\d+x/g));

/** The session after a trim that keeps two steps and one that keeps none, so that its logs have been written twice. */
async function twiceTrimmed(session: Session): Promise<Session[]> {
  const lineage = [session];
  for (const keep of [2, 0]) {
    if (pickStale(lineage[0], { keep }).length) lineage.unshift((await trimOf(lineage[0], { keep })).session);
  }
  return lineage;
}

for (const dialect of ALL_DIALECTS) {
  const holds = (name: string, check: (session: Session, pick: number) => Promise<unknown>) =>
    Deno.test(`${dialect.label ?? dialect.name}: ${name}`, async () => {
      const skips = new Skips();
      await fc.assert(
        fc.asyncProperty(stories, fc.nat(), async (story, pick) => {
          using home = inHome(scratch());
          skips.count(await check(await readSession(install(home, dialect, story, { id: ID }).path), pick));
        }),
        RUNS,
      );
      skips.assertFew();
    });

  holds("tool output is only ever in a tool result", async (session) => {
    for (const fork of await twiceTrimmed(session)) {
      for (const place of threadPlaces(fork).filter(({ block }) => block.kind !== "result")) {
        assert.doesNotMatch(blockText(fork, place), /readRows/);
      }
    }
  });

  holds("deleting a turn removes its log, and no other", async (session, pick) => {
    const [fork] = await twiceTrimmed(session), turns = fork.turns.filter(({ anchor }) => anchor.live);
    if (turns.length < 2) return SKIPPED;
    const { anchor } = turns[pick % turns.length],
      prompt = /prompt \d+ /.exec(sent({ ...fork, thread: [anchor] })[0])![0];
    const own = session.turns.find(({ anchor }) => sent({ ...session, thread: [anchor] })[0]?.includes(prompt))!;
    const gone = outputsIn(sent({ ...session, thread: own.messages }).join());
    const left = outputsIn(sent((await forkOf(fork, [anchor.index])).session).join());
    // The state goes too if it follows the turn, since it may quote that.
    const inLogs = outputsIn(sent(fork).map((text) => text.split("STATE AT THIS POINT")[0]).join()).difference(gone);
    assert(left.isDisjointFrom(gone) && left.isSupersetOf(inLogs));
  });

  holds("every reference in a log can be recalled, and so can its call", async (session) => {
    const lineage = await twiceTrimmed(session), [fork] = lineage;
    const printed: string[] = [];
    for (const { references, recalls } of logsOf(fork)) {
      for (const reference of references) assert(lineage.some((source) => recall(source, reference)), reference);
      for (const ref of recalls) {
        const record = await recallReference(ref, { holder: fork });
        if ("warnings" in record) assert.deepEqual(record.warnings, []);
        printed.push(JSON.stringify(record));
      }
    }
    const remarks = (texts: string[]) => new Set(texts.join().match(/remark \d+ /g));
    const logs = sent(fork).filter((text) => text.includes("<pare-note>"));
    assert.deepEqual(remarks(printed), remarks(logs));
  });

  for (const fate of ["dropped", "kept"]) {
    holds(`a log's call covers its own steps, and never one that was ${fate}`, async (session, pick) => {
      const steps = threadSteps(session).filter(({ call }) => call);
      if (steps.length < 2) return SKIPPED;
      const other = steps[pick % steps.length];
      const selection = steps.filter((step) => step !== other || fate === "dropped").map((step) => (
        {
          op: step === other ? "drop" as const : "fold" as const,
          index: step.call!.message.index,
          block: step.call!.at,
        }
      ));
      const fork = (await forkOf(session, selection)).session;
      const { segments } = await foldedBy(fork, new SourceReader({ holder: fork }));
      const covered = segments.filter((segment) => segment.session.id === session.id).flatMap(({ items }) => items)
        .filter(({ place }) => session.messages[place.message.index].live);
      const idsOf = (some) => some.map(({ call }) => call.block.callId).sort();
      assert.deepEqual(idsOf(covered.flatMap(({ step }) => step ?? [])), idsOf(steps.filter((step) => step !== other)));
      assert.equal(logsOf(fork).reduce((sum, log) => sum + log.steps, 0), steps.length - 1);
    });
  }

  holds("a trim of a fresh trim changes nothing, and no trim loses count of a step", async (session) => {
    if (!pickStale(session).length) return SKIPPED;
    const fork = (await trimOf(session)).session;
    assert.deepEqual(pickStale(fork), []);
    const [again] = await twiceTrimmed(fork), kept = threadSteps(again).filter((step) => !isLog(step));
    assert.equal(logsOf(again).reduce((sum, log) => sum + log.steps, kept.length), threadSteps(session).length);
  });

  holds("any budget from the floor up is met with every prompt in place", async (session, pick) => {
    let floor = 0;
    try {
      pickStale(session, { budget: 1 });
    } catch (error) {
      floor = (error as BudgetError).floor;
    }
    const budget = floor + pick % 1500;
    if (!pickStale(session, { budget }).length) return SKIPPED;
    const fork = await trimOf(session, { budget }), prompts = (of: Session) => sent(of).join().match(/prompt \d+ /g);
    assert(fork.record.context_tokens_after <= budget);
    assert.deepEqual([prompts(fork.session), errorsOf(fork.session)], [prompts(session), []]);
    assert.deepEqual(pickStale(fork.session, { budget }), []);
  });
}
