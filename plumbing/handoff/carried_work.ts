import { PareError } from "../errors.ts";
import { CARRIED_OPENING, COPIED_OPENING, isFromHandoff, isLog } from "../log/find_logs.ts";
import type { Block } from "../model/block.ts";
import { blockText, placesOf, readParts } from "../model/bodies.ts";
import { isSpoken } from "../model/describe_message.ts";
import { MISSING_RESULT, wordsOfNote, wrapNote } from "../model/note.ts";
import { type Addition, isRemoved, type Plan } from "../model/plan.ts";
import { referenceTo, stateTag } from "../model/reference.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { resultOf, type Step, stepAt } from "../model/steps.ts";
import { stubText } from "../plan/stub_text.ts";
import { ORIGIN_OPENING } from "../read/author_of.ts";
import { currentBranch } from "../read/current_branch.ts";

const NO_SUMMARY = "[The prompts above were answered. Their summary is encrypted, and could not be carried here.]";
const SUMMARY_HEADING = "A summary of our conversation up to here:\n\n";

/** Something for the new session, with the message of the source that says it, if one does. */
export type Carried = Addition & { readonly from?: Message };

/**
 * What a trim by `plan` would leave of a session, in words that any agent can hold: its prompts, answers and logs.
 * Whatever else came from a tool becomes the result of a step that recalls it. `history` takes the place of an encrypted
 * summary, and of the prompts before that.
 */
export function carriedWork(session: Session, plan: Plan, history: readonly Carried[] = []): Carried[] {
  const work = [...history], sealed = history.length ? session.thread.findLastIndex(hasSealedSummary) : -1;
  for (const [position, from] of session.thread.entries()) {
    const change = plan.changes.get(from.index), own = position > sealed ? ofMessage(session, plan, from) : [];
    work.push(...change?.before ?? [], ...own.map((addition) => ({ ...addition, from })), ...change?.after ?? []);
  }
  if (!work.length) throw new PareError("empty-fork", "the session has no conversation to hand off");
  // Clients make up an answer otherwise, and Claude Code's says that none is wanted.
  if (work.at(-1)!.kind !== "answer") {
    work.push({ kind: "answer", text: `[This turn was not finished in ${session.agent.label}.]` });
  }
  return work.map(wellFormed);
}

/** Whether a block that a trim keeps is carried, as far as the block alone can tell. */
export function isCarried({ kind, use, states }: Block): boolean {
  if (kind !== "injected") return kind !== "thinking" && kind !== "image" && use !== "load";
  return states !== undefined || use === "summary" || use === "note" || use === "report" || use === "output";
}

function ofMessage(session: Session, plan: Plan, message: Message): Addition[] {
  const additions: Addition[] = [];
  const places = placesOf([message]), isImage = ({ block }: Place): number => Number(block.kind === "image");
  // Pickers show how a prompt starts, so the lines for its images go last.
  if (!message.fixed) places.sort((a, b) => isImage(a) - isImage(b));
  for (const place of places) {
    const addition = isRemoved(plan, message, place.at) ? undefined : ofBlock(session, plan, place);
    if (!addition || (addition.kind !== "step" && !addition.text.trim())) continue;
    const previous = additions.at(-1);
    // A compaction can hold many prompts. Any other message is one, with its images.
    if (addition.kind === "prompt" && previous?.kind === "prompt" && !message.fixed) {
      additions[additions.length - 1] = { kind: "prompt", text: `${previous.text}\n\n${addition.text}` };
    } else additions.push(addition);
  }
  return additions;
}

function ofBlock(session: Session, plan: Plan, place: Place): Addition | undefined {
  const { message, at, block } = place;
  switch (block.kind) {
    case "prompt":
    case "answer":
      return { kind: block.kind, text: plannedText(session, plan, place) };
    case "image":
      return block.callId === undefined ? { kind: "prompt", text: stubText(session, place, {}) } : undefined;
    case "call":
      return ofStep(session, plan, stepAt(session, message, at)!);
    case "injected":
      return ofInjected(session, plan, place);
    case "result":
    case "thinking":
      return undefined;
  }
}

/** Instructions, skills and reminders are the first agent's own. The other brings its own. */
function ofInjected(session: Session, plan: Plan, place: Place): Addition | undefined {
  const { use, states, stubbed } = place.block, text = plannedText(session, plan, place);
  if (use === "summary") {
    // The model wrote it. As a note, it would be a developer's message in Codex.
    const summary = text.slice(readParts(session, place.message)[place.at]?.lead).trim();
    return { kind: "answer", text: summary ? SUMMARY_HEADING + summary : NO_SUMMARY };
  }
  if (use === "note") {
    const words = wordsOfNote(text);
    // The lists that pare 0.1 wrote have names from tool output.
    if (words === undefined) return recalling(session, place, "a list of folded calls", text, false);
    return words.startsWith(ORIGIN_OPENING) ? undefined : { kind: "note", text };
  }
  if (states) return recalling(session, place, `the ${states}`, text, true);
  if (use === "report") return recalling(session, place, "a report of background work", text, false);
  if (use === "output") return recalling(session, place, "what a command of the user's printed", text, false);
  // What an earlier trim left of an image.
  return stubbed && !use && !text.includes("\n") ? recalling(session, place, "a reference", text, false) : undefined;
}

function ofStep(session: Session, plan: Plan, step: Step): Addition | undefined {
  const call = step.call!, result = resultOf(step), uses = [call.block.use, result?.block.use];
  const output = (result && plannedText(session, plan, result)) || MISSING_RESULT;
  const isPares = isLog(step) || [CARRIED_OPENING, COPIED_OPENING].some((one) => isFromHandoff(session, step, one));
  if (isPares) return { kind: "step", command: call.block.target!, output };
  if (uses.includes("load") && !uses.includes("reply")) return undefined;
  const outcome = uses.includes("reply") ? "The user's reply" : result?.block.failed ? "It failed" : "Its result";
  const text = `${blockText(session, call)}\n\n${outcome}:\n${output}`;
  const lasts = uses.some((use) =>
    use === "reply" || use === "plan" || use === "draft" || use === "tasks" || use === "task"
  );
  return recalling(session, result ?? call, `a call of ${call.block.tool}`, text, lasts);
}

/** A step that recalls a block. A later trim keeps one that `lasts`, as it would have kept the original. */
function recalling(session: Session, place: Place, what: string, text: string, lasts: boolean): Addition {
  const heading = `${lasts ? CARRIED_OPENING : COPIED_OPENING}from ${session.agent.label}: ${what}.`;
  const command = `pare recall ${referenceTo(stateTag(session), place)}`;
  return { kind: "step", command, output: wrapNote(`${heading}\n${text}`) };
}

function plannedText(session: Session, { changes }: Plan, place: Place): string {
  return changes.get(place.message.index)?.blocks.get(place.at) ?? blockText(session, place);
}

function wellFormed(addition: Carried): Carried {
  return addition.kind === "step"
    ? { ...addition, output: addition.output.toWellFormed() }
    : { ...addition, text: addition.text.toWellFormed() };
}

/** Whether a message holds a summary that only its provider can read. */
export function hasSealedSummary({ blocks }: Message): boolean {
  return blocks.some(({ use, textTokens }) => use === "summary" && textTokens === 0);
}

/** What an encrypted summary stands for, if the file still has that: each prompt, and the answer that closed its work. */
export function sealedHistory(session: Session): Carried[] {
  const summary = session.thread.findLast(hasSealedSummary);
  if (!summary) return [];
  const branch = currentBranch(session), earlier = branch.slice(0, branch.indexOf(summary));
  // Compactions repeat prompts, in lines that are fixed.
  const spoken = placesOf(earlier.filter(({ fixed }) => !fixed)).filter(({ block }) => isSpoken(block));
  const closing = spoken.filter(({ block }, at) => block.kind === "prompt" || spoken[at + 1]?.block.kind !== "answer");
  if (!closing.some(({ block }) => block.kind === "answer")) return [];
  return closing.map((place) => ({
    kind: place.block.kind === "prompt" ? "prompt" : "answer",
    text: blockText(session, place),
    from: place.message,
  }));
}
