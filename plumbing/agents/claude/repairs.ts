import { DROP, type Edit, editOf } from "../../model/edit.ts";
import { MessageSet } from "../../model/message_set.ts";
import { isDropped, type Plan } from "../../model/plan.ts";
import { derivedLines } from "./derived.ts";
import { type ClaudeMessage, type Facts, isChained, type LineKind } from "./describe.ts";
import type { ClaudeSession } from "./link.ts";

/** These repeat the conversation, choose a branch, can bring a call back, belong to the source alone, or are written anew. */
const NEVER_KEPT = new Set<LineKind>(["pointer", "log", "queue", "title", "header", "tie"]);

/** The thread without what is never sent, with the file backups of its prompts and the latest state among it. */
export function flatten({ messages, thread, links }: ClaudeSession): ClaudeMessage[] {
  const sent = thread.filter(({ facts: { kind }, blocks }) => kind !== "silent" && (kind !== "hook" || blocks.length));
  const kept = new MessageSet(messages, sent), latestStates = new Map<string, ClaudeMessage>();
  for (const line of messages) if (line.facts.kind === "state") latestStates.set(line.type, line);
  const others = messages.filter((line) => {
    const { kind, target } = line.facts;
    if (kind === "state") return latestStates.get(line.type) === line;
    if (kind !== "history") return kind === "unknown";
    const prompt = links.chain.ids.get(target ?? "");
    return prompt !== undefined && kept.has(prompt);
  });
  const lines: ClaudeMessage[] = [];
  let next = 0;
  for (const line of sent) {
    while (next < others.length && others[next].index < line.index) lines.push(others[next++]);
    lines.push(line);
  }
  return lines.concat(others.slice(next));
}

/** Drops the abandoned lines that the client would come upon, and the records about lines that go. */
export function repairs(session: ClaudeSession, plan: Plan<Facts>): Edit[] {
  const abandoned = plan.flat ? new Set<ClaudeMessage>() : wouldBeResumed(session, plan);
  const derived = derivedLines(session, plan);
  const goes = (line: ClaudeMessage): boolean => isDropped(plan, line) || derived.has(line);
  const strayHooks = plan.flat ? new Set<ClaudeMessage>() : hooksOfDroppedLines(session, goes);
  const firstPrompt = session.turns[0]?.anchor;
  const losesFirstPrompt = firstPrompt !== undefined && isDropped(plan, firstPrompt);

  const isGone = (id: string | undefined): boolean => {
    const line = session.links.chain.ids.get(id ?? "");
    return line !== undefined && (isDropped(plan, line) || abandoned.has(line));
  };
  // An earlier line with a dropped line's id would take its place.
  const isDeadBranch = (line: ClaudeMessage): boolean =>
    abandoned.has(line) || (!line.live && line.id !== null && isGone(line.id));
  const isObsolete = (line: ClaudeMessage): boolean => {
    const { kind, target } = line.facts;
    if (NEVER_KEPT.has(kind) || strayHooks.has(line) || derived.has(line)) return true;
    if (kind === "caption") return losesFirstPrompt || isGone(target);
    return kind === "history" && isGone(target);
  };

  const edits: Edit[] = [];
  for (const line of plan.sequence) {
    if (isDropped(plan, line)) continue;
    if (isDeadBranch(line)) edits.push(editOf(session, line, DROP, "dead-branch"));
    else if (isObsolete(line)) edits.push(editOf(session, line, DROP, "bookkeeping"));
  }
  return edits;
}

/** A hook's attachment beside the path is loaded only through the call or result that it hangs off. */
function hooksOfDroppedLines(
  { links, thread }: ClaudeSession,
  goes: (line: ClaudeMessage) => boolean,
): Set<ClaudeMessage> {
  const { chain: { ids }, branch: { onPath } } = links, hooks = new Set<ClaudeMessage>();
  for (const line of thread) {
    const parent = line.facts.kind === "hook" && !onPath.has(line) ? ids.get(line.parentId ?? "") : undefined;
    if (parent && line.index > thread[0].index && (goes(parent) || hooks.has(parent))) hooks.add(line);
  }
  return hooks;
}

/**
 * The client resumes from the last chain line, so no abandoned line may follow the last surviving live one. Before the
 * first, abandoned lines would look like history behind a broken link.
 */
function wouldBeResumed({ messages, thread, links }: ClaudeSession, plan: Plan<Facts>): Set<ClaudeMessage> {
  const { pointer, boundary } = links.chain;
  if (pointer && plan.changes.get(pointer.index)?.fixes.length) return new Set();
  let first = messages.length, last = -1;
  for (const line of thread) {
    if (isDropped(plan, line)) continue;
    first = Math.min(first, line.index);
    last = Math.max(last, line.index);
  }
  const before = boundary ? [] : messages.slice(0, first);
  const abandoned = before.concat(messages.slice(last + 1)).filter((line) =>
    isChained(line) && !line.fixed && !isDropped(plan, line)
  );
  if (!abandoned.length) return new Set();
  // Their turns go whole, so that no call is left without its result.
  const turns = new Set(abandoned.map(({ turn }) => turn));
  for (const { turn } of thread) turns.delete(turn);
  turns.delete(null);
  return new Set(abandoned.concat(messages.filter((line) => turns.has(line.turn) && isChained(line))));
}
