import { derivedHex } from "../agents/shared/ids.ts";
import { contentOf, readParts } from "../model/bodies.ts";
import { toToolName } from "../model/demands.ts";
import type { Edit } from "../model/edit.ts";
import type { FaultCode } from "../model/fault.ts";
import { mediaTypeOf } from "../model/media.ts";
import { type Correction, isRemoved, type Plan } from "../model/plan.ts";
import { FORGOTTEN, type Message, type Place, type Session } from "../model/session.ts";
import { placesOfStep, type Step, stepAt, threadStepAt } from "../model/steps.ts";
import { isSummary } from "../read/current_branch.ts";

/**
 * Puts the mends among `edits` into a plan that has the others. What only a format can do is left to its writer, which
 * finds it in `fixes`.
 */
export function addMends(session: Session, plan: Plan, edits: readonly Edit[]): void {
  for (const { index, block: at, fix } of edits.filter((edit) => edit.op === "mend")) {
    const message = session.messages[index];
    if (message.type === FORGOTTEN) continue;
    if (fix === "refused") plan.changes.drop(message);
    else noteFix(plan, message, fix);
    if (at === undefined) continue;
    const place = { message, at, block: message.blocks[at] };
    // A mend can be for a block that another mend brings back into the thread.
    mendBlock(session, plan, place, fix, () => threadStepAt(session, place) ?? stepAt(session, message, at));
  }
}

function mendBlock(session: Session, plan: Plan, place: Place, fix: FaultCode, stepOf: () => Step | undefined): void {
  const { message, at, block } = place;
  switch (fix) {
    case "unanswered-call":
      return answerWithError(plan, place);
    case "bad-tool-name":
      return correct(plan, place, fix, { tool: toToolName(block.tool ?? "") });
    case "wrong-media-type":
      return correct(plan, place, fix, { mediaType: mediaTypeOf(readParts(session, message)[at].image?.base64 ?? "") });
    case "misplaced-result":
      return moveResult(session, plan, place, stepOf());
    case "bad-call-id":
    case "repeated-call":
    case "repeated-result":
      return pairAgain(session, plan, place, fix, stepOf());
  }
}

function noteFix(plan: Plan, message: Message, fix: FaultCode): void {
  const change = plan.changes.of(message);
  if (!change.fixes.includes(fix)) change.fixes = [...change.fixes, fix];
}

function correct(plan: Plan, { message, at }: Place, fix: FaultCode, correction: Correction): void {
  const change = plan.changes.of(message);
  noteFix(plan, message, fix);
  change.corrections = new Map(change.corrections).set(at, { ...change.corrections?.get(at), ...correction });
}

function answerWithError(plan: Plan, { message, at, block }: Place): void {
  const change = plan.changes.of(message), callId = change.corrections?.get(at)?.callId ?? block.callId;
  if (callId === undefined || isRemoved(plan, message, at)) return;
  change.unanswered = [...change.unanswered.filter((id) => id !== block.callId && id !== callId), callId];
}

/** A result moves with its line. Where that cannot move, the call is answered with an error instead. */
function moveResult(session: Session, plan: Plan, { message }: Place, step: Step | undefined): void {
  const { call, outputs = [] } = step ?? {};
  if (!call) return;
  const [from, to] = [call.message.index, message.index].sort((a, b) => a - b);
  const crossesCompaction = session.messages.slice(from, to + 1).some(isSummary);
  const isAlone = message.blocks.every(({ callId }) => callId !== undefined);
  if (isAlone && !crossesCompaction && !message.fixed) {
    plan.changes.of(message).movedAfter = call.message.index;
    return;
  }
  for (const output of outputs) plan.changes.removeBlock(output.message, output.at);
  noteFix(plan, call.message, "unanswered-call");
  answerWithError(plan, call);
}

/**
 * Sorts out a step whose id is invalid or not its alone. What was written twice stays once. The other calls pair with
 * the results in order, each pair under an id of its own.
 */
function pairAgain(session: Session, plan: Plan, place: Place, fix: FaultCode, step: Step | undefined): void {
  if (!step?.call) return;
  const { calls, results } = distinctParts(session, step);
  const staying = new Set([...calls, ...results.flat()]);
  for (const other of placesOfStep(step)) if (!staying.has(other)) plan.changes.removeBlock(other.message, other.at);
  const firstKeepsId = fix !== "bad-call-id" && place.block !== step.call.block;
  for (const [number, call] of calls.entries()) {
    if (number === 0 && firstKeepsId) continue;
    const callId = `call_${derivedHex([session.id, call.block.callId ?? "", `${call.at}`], call.message.index, 24)}`;
    for (const part of [call, ...results[number] ?? []]) correct(plan, part, fix, { callId });
  }
  for (const call of calls.slice(results.length)) answerWithError(plan, call);
}

/** A step's calls, and for each of the first its result with that one's images. */
function distinctParts(
  session: Session,
  { call, repeats = [], outputs }: Step,
): { calls: Place[]; results: Place[][] } {
  const contents = (places: readonly Place[]): string =>
    JSON.stringify(places.map((place) => [place.block.tool, contentOf(session, place)]));
  const given: Place[][] = [];
  for (const output of outputs) {
    if (output.block.kind === "result") given.push([output]);
    else given.at(-1)?.push(output);
  }
  const made = [call!, ...repeats];
  const distinctCalls = [...Map.groupBy(made, (one) => contents([one])).values()].map(([first]) => first);
  const distinctResults = [...Map.groupBy(given, contents).values()].map(([first]) => first);
  // Equal calls with different results did run twice, and different calls can have equal results.
  const calls = distinctResults.length > distinctCalls.length ? made : distinctCalls;
  const results = distinctResults.length < calls.length ? given : distinctResults;
  if (results.length <= calls.length) return { calls, results };
  const succeeded = results.filter(([{ block }]) => !block.failed);
  return { calls, results: (succeeded.length >= calls.length ? succeeded : results).slice(0, calls.length) };
}
