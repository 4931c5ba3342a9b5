import { DROP, type Edit, editOf } from "../../model/edit.ts";
import { MessageSet } from "../../model/message_set.ts";
import { isDropped, type Plan } from "../../model/plan.ts";
import { MessagesById } from "../shared/messages_by_id.ts";
import { survivingAncestors } from "../shared/parents.ts";
import { derivedLines } from "./derived.ts";
import { type ClaudeMessage, type Facts, isChained, type LineKind } from "./describe.ts";
import type { ClaudeSession } from "./link.ts";

/** These repeat the conversation, choose a branch, can bring a call back, belong to the source alone, or are written anew. */
const NEVER_KEPT = new Set<LineKind>(["pointer", "log", "queue", "title", "header", "tie"]);

/** The thread without what is never sent, with the file backups of its prompts and the latest state among it. */
export function flatten({ messages, thread, links }: ClaudeSession): ClaudeMessage[] {
  const chained = thread.filter(({ facts: { kind }, blocks }) =>
    kind !== "silent" && (kind !== "hook" || blocks.length)
  );
  const { ids } = links.chain, kept = new MessageSet(messages, chained);
  const isKept = (line: ClaudeMessage | undefined): boolean => line !== undefined && kept.has(line),
    states = new Map<string, ClaudeMessage>();
  for (const message of messages) if (message.facts.kind === "state") states.set(message.type, message);
  const others = messages.filter((message) => {
    const { kind, target } = message.facts;
    return kind === "unknown" || (kind === "history" && isKept(ids.get(target ?? ""))) ||
      (kind === "state" && states.get(message.type) === message);
  });
  const lines: ClaudeMessage[] = [];
  let next = 0;
  for (const line of chained) {
    while (next < others.length && others[next].index < line.index) lines.push(others[next++]);
    lines.push(line);
  }
  return lines.concat(others.slice(next));
}

export function repairs(session: ClaudeSession, plan: Plan<Facts>): Edit[] {
  const { chain } = session.links, edits: Edit[] = [];
  const dead = plan.flat ? new Set<ClaudeMessage>() : wouldBeResumed(session, plan);
  const gone = (id: string | null | undefined): boolean => {
    const line = chain.ids.get(id ?? "");
    return line !== undefined && (isDropped(plan, line) || dead.has(line));
  };
  const derived = derivedLines(session, plan);
  const goes = (line: ClaudeMessage): boolean => isDropped(plan, line) || derived.has(line);
  const strayHooks = plan.flat ? new Set<ClaudeMessage>() : hooksOfDroppedLines(session, goes);
  const opening = session.turns[0]?.anchor, untitled = opening !== undefined && isDropped(plan, opening);
  for (const line of plan.sequence) {
    if (isDropped(plan, line)) continue;
    const { kind, target } = line.facts;
    const orphaned = ((kind === "history" || kind === "caption") && gone(target)) || (kind === "caption" && untitled) ||
      strayHooks.has(line) || derived.has(line);
    // An earlier line with a dropped line's id would take its place.
    if (dead.has(line) || (!line.live && line.id !== null && gone(line.id))) {
      edits.push(editOf(session, line, DROP, "dead-branch"));
    } else if (orphaned || NEVER_KEPT.has(kind)) edits.push(editOf(session, line, DROP, "bookkeeping"));
  }
  return edits;
}

/** A hook's attachment beside the path is loaded only through the call or result that it hangs off. */
function hooksOfDroppedLines(
  { links, thread }: ClaudeSession,
  goes: (line: ClaudeMessage) => boolean,
): Set<ClaudeMessage> {
  const { chain: { ids }, thread: { path } } = links, hooks = new Set<ClaudeMessage>();
  for (const line of thread) {
    const parent = line.facts.kind === "hook" && !path.has(line) ? ids.get(line.parentId ?? "") : undefined;
    if (parent && line.index > thread[0].index && (goes(parent) || hooks.has(parent))) hooks.add(line);
  }
  return hooks;
}

/**
 * The client resumes from the last chain line, so no abandoned line may follow the last surviving live one. Before the
 * first, abandoned lines would look like history behind a broken link.
 */
function wouldBeResumed({ messages, thread, links }: ClaudeSession, plan: Plan<Facts>): Set<ClaudeMessage> {
  const pointer = messages.findLast(({ facts }) => facts.kind === "pointer");
  if (pointer && plan.changes.get(pointer.index)?.fixes.length) return new Set();
  let first = messages.length, last = -1;
  for (const line of thread) {
    if (!isDropped(plan, line)) [first, last] = [Math.min(first, line.index), Math.max(last, line.index)];
  }
  const before = links.chain.boundary ? [] : messages.slice(0, first);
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

export function relinks(session: ClaudeSession, plan: Plan<Facts>): Edit[] {
  const { chain, thread: { bridges, path } } = session.links, { ids, lines } = chain;
  const chained = new MessageSet(session.messages, lines), edits: Edit[] = [];
  // Sidechains and lines of unknown types have parents too.
  const others = new MessagesById(session.messages.filter((line) => !chained.has(line)));
  const everyId = { get: (id: string): ClaudeMessage | undefined => ids.get(id) ?? others.get(id) };
  const boundaries = lines.filter(({ facts }) => facts.kind === "boundary");
  const parentOf = (line: ClaudeMessage): string | null => {
    const bridge = bridges.get(line), parent = chain.parentOf(line) ?? ids.get(line.parentId ?? "");
    // A bridge counts where it is asked for, and where the client's own would end at a line that goes.
    const asked = plan.changes.get(line.index)?.fixes.length;
    if (bridge && (asked || (bridge.live && (isDropped(plan, bridge) || isDropped(plan, line))))) return bridge.id;
    if (!parent || !isDropped(plan, parent)) return parent?.id ?? line.parentId;
    // The ancestors of a preserved line are compacted away. What followed it now follows the compaction's anchor.
    const crossed = boundaries.findLast(({ index }) => parent.index < index && index < line.index);
    return crossed ? crossed.facts.preserved?.anchor ?? crossed.id : parent.id;
  };
  const ancestorOf = survivingAncestors(plan, everyId, parentOf), rejoined = rejoinedResponses(session, plan, path);
  for (const line of session.messages) {
    if (line.id === null || isDropped(plan, line) || plan.changes.get(line.index)?.parentId !== undefined) continue;
    const parent = chain.parentOf(line);
    const holds = parent?.id === line.parentId && !isDropped(plan, parent);
    if (holds && !bridges.has(line) && !rejoined.has(line)) continue;
    const ancestor = ancestorOf(parentOf(line)), to = rejoined.get(line) ?? (ancestor === line.id ? null : ancestor);
    if (to !== line.parentId) edits.push(editOf(session, line, { op: "relink", from: line.parentId, to }, "relink"));
  }
  return edits;
}

/**
 * Parallel calls are loaded only while the path runs through their response. Where all of a response's path lines go
 * and others stay, the next path line must follow those.
 */
function rejoinedResponses({ thread }: ClaudeSession, plan: Plan<Facts>, path: MessageSet): Map<ClaudeMessage, string> {
  const rejoined = new Map<ClaudeMessage, string>();
  let reached: string | null = null, unreached: string | null = null, latest: string | null = null;
  for (const line of thread) {
    if (isDropped(plan, line) || !line.live) continue;
    if (!path.has(line)) {
      if (line.response !== null && line.response !== reached && line.index > thread[0].index) {
        unreached = line.response;
      }
      latest = line.id;
      continue;
    }
    const inResponse = line.response === unreached || line.blocks[0]?.kind === "result";
    if (unreached !== null && !inResponse && latest !== null) rejoined.set(line, latest);
    unreached = null;
    reached = line.response ?? reached;
  }
  return rejoined;
}
