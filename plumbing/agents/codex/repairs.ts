import { DROP, type Edit, editOf, type Operation } from "../../model/edit.ts";
import { MessageSet } from "../../model/message_set.ts";
import { hasFix, isChanged, isDropped, isRemoved, type Plan } from "../../model/plan.ts";
import { copiesOf } from "./copies.ts";
import type { CodexMessage, Facts } from "./describe.ts";
import { historyOf } from "./history.ts";
import type { CodexSession } from "./link.ts";

const MEND_SURROGATE: Operation = { op: "mend", fix: "lone-surrogate" };

export function repairs(session: CodexSession, plan: Plan<Facts>): Edit[] {
  const { messages } = session, written = new MessageSet(messages, plan.sequence);
  const rolledBack = wholeRollbacks(session, plan).filter((line) => written.has(line));
  const copies = inCompactions(session, plan).filter(({ index }) => written.has(messages[index]));
  const removed = new Set(
    copies.flatMap(({ op, index, block }) => op === "drop" ? messages[index].blocks[block!] : []),
  );
  const discarded = new Set(rolledBack);
  const isGone = (line: CodexMessage): boolean =>
    isDropped(plan, line) || line.blocks.every((block, at) => removed.has(block) || isRemoved(plan, line, at));
  const events = staleEvents(session, plan, isGone).filter((line) => written.has(line) && !discarded.has(line));
  return [
    ...rolledBack.map((line) => editOf(session, line, DROP, "dead-branch")),
    ...copies,
    ...events.map((line) => editOf(session, line, DROP, "bookkeeping")),
    ...eventsWithHalfCharacters(session, plan).map((line) => editOf(session, line, MEND_SURROGATE, "bookkeeping")),
  ];
}

/** A rollback counts turns, so it goes together with all that it discards, or it would discard others. */
function wholeRollbacks({ messages }: CodexSession, plan: Plan<Facts>): CodexMessage[] {
  if (plan.flat) return [];
  return historyOf(messages).undone.filter((lines) => lines.some((line) => isDropped(plan, line))).flat()
    .filter((line) => !isDropped(plan, line));
}

/** What happens to a prompt, an answer or an image happens to it in every compaction. */
function inCompactions(
  session: CodexSession,
  plan: Plan<Facts>,
): Edit[] {
  return copiesOf(session).compacted.flatMap((group) => {
    // A whole compaction goes only with a rollback, which says nothing about what it had kept.
    const places = group.filter(({ message }) => message.type !== "compacted" || !isDropped(plan, message));
    const removed = places.some(({ message, at }) => isRemoved(plan, message, at));
    const isDone = removed ? isRemoved : isChanged;
    const lacking = places.filter(({ message, at }) => !isDone(plan, message, at));
    if (lacking.length === places.length) return [];
    return lacking.map(({ message, at }) =>
      editOf(session, message, removed ? DROP : { op: "stub" }, "bookkeeping", at)
    );
  });
}

/** The lines that repeat what goes. Where only part goes, or a stub can stand in, the writer edits them instead. */
function staleEvents(
  session: CodexSession,
  plan: Plan<Facts>,
  isGone: (line: CodexMessage) => boolean,
): CodexMessage[] {
  const left = summaryReplies(plan);
  for (const [event, originals] of copiesOf(session).displayed) {
    const { kind, quotes, shows } = event.facts;
    const unstubbable = shows === "call" && !quotes && originals.some((line) => isChanged(plan, line, 0));
    if (kind !== "end" && (unstubbable || originals.some(isGone))) left.push(event);
  }
  return left.filter((line) => !isDropped(plan, line));
}

/** A summary is also in the reply in which the model wrote it, just before its compaction. */
function summaryReplies(plan: Plan<Facts>): CodexMessage[] {
  const spoken = plan.sequence.filter(({ blocks }) => blocks.length);
  return spoken.filter((line, at) => {
    const next = spoken[at + 1];
    return line.role === "assistant" && line.blocks[0].use === "summary" && next?.type === "compacted" &&
      next.blocks.some(({ use }, at) => use === "summary" && isChanged(plan, next, at));
  });
}

/** Half a character is also in the events that repeat its text, and Codex skips those lines too. */
function eventsWithHalfCharacters(session: CodexSession, plan: Plan<Facts>): CodexMessage[] {
  const isMended = (line: CodexMessage): boolean => hasFix(plan, line, "lone-surrogate");
  const { displayed } = copiesOf(session);
  return [...displayed.keys()].filter((event) => displayed.get(event)!.some(isMended) && !isMended(event));
}
