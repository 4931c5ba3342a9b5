import { type Edit, relinkTo } from "../../model/edit.ts";
import { MessageSet } from "../../model/message_set.ts";
import { isDropped, type Plan } from "../../model/plan.ts";
import { MessagesById } from "../shared/messages_by_id.ts";
import { survivingAncestors } from "../shared/parents.ts";
import type { ClaudeMessage, Facts } from "./describe.ts";
import type { ClaudeSession } from "./link.ts";

/** Points each line that stays at its nearest ancestor that stays. */
export function relinks(session: ClaudeSession, plan: Plan<Facts>): Edit[] {
  const { chain, branch: { bridges } } = session.links;
  const parentOf = parentFinder(session, plan), rejoined = rejoinedResponses(session, plan);
  const survivorFor = survivingAncestors(plan, everyLineById(session), parentOf), edits: Edit[] = [];
  for (const line of session.messages) {
    if (line.id === null || isDropped(plan, line) || plan.changes.get(line.index)?.parentId !== undefined) continue;
    const parent = chain.parentOf(line), keepsParent = parent?.id === line.parentId && !isDropped(plan, parent);
    if (keepsParent && !bridges.has(line) && !rejoined.has(line)) continue;
    const ancestor = survivorFor(parentOf(line));
    // In a cycle, a line is its own ancestor.
    const to = rejoined.get(line) ?? (ancestor === line.id ? null : ancestor);
    if (to !== line.parentId) edits.push(relinkTo(session, line, to));
  }
  return edits;
}

/** Sidechains and lines of unknown types have parents too. */
function everyLineById({ messages, links: { chain } }: ClaudeSession): Pick<MessagesById<Facts>, "get"> {
  const chained = new MessageSet(messages, chain.lines);
  const others = new MessagesById(messages.filter((line) => !chained.has(line)));
  return { get: (id) => chain.ids.get(id) ?? others.get(id) };
}

/** Finds the id of the line that a line is to follow. That one may itself be dropped. */
function parentFinder({ links }: ClaudeSession, plan: Plan<Facts>): (line: ClaudeMessage) => string | null {
  const { chain, branch: { bridges } } = links;
  const boundaries = chain.lines.filter(({ facts }) => facts.kind === "boundary");
  return (line) => {
    const bridge = bridges.get(line);
    if (bridge && takesBridge(plan, line, bridge)) return bridge.id;
    const parent = chain.parentOf(line) ?? chain.ids.get(line.parentId ?? "");
    if (!parent || !isDropped(plan, parent)) return parent?.id ?? line.parentId;
    // The ancestors of a preserved line are compacted away. What followed it now follows the compaction's anchor.
    const crossed = boundaries.findLast(({ index }) => parent.index < index && index < line.index);
    return crossed ? crossed.facts.preserved?.anchor ?? crossed.id : parent.id;
  };
}

/** A broken link is mended if that is asked for, or if the client has been mending it by itself and one end goes. */
function takesBridge(plan: Plan<Facts>, line: ClaudeMessage, bridge: ClaudeMessage): boolean {
  if (plan.changes.get(line.index)?.fixes.length) return true;
  return bridge.live && (isDropped(plan, bridge) || isDropped(plan, line));
}

/**
 * Parallel calls are loaded only while the path runs through their response. Where all of a response's path lines go
 * and others stay, the next path line must follow those. These are such lines, each with its new parent.
 */
function rejoinedResponses({ thread, links }: ClaudeSession, plan: Plan<Facts>): Map<ClaudeMessage, string> {
  const rejoined = new Map<ClaudeMessage, string>();
  // The latest response that the path runs through, and one since then that has lines only beside the path.
  let reached: string | null = null, unreached: string | null = null;
  let lastBeside: string | null = null;
  for (const line of thread) {
    if (isDropped(plan, line) || !line.live) continue;
    if (!links.branch.onPath.has(line)) {
      const isUnreached = line.response !== null && line.response !== reached && line.index > thread[0].index;
      if (isUnreached) unreached = line.response;
      lastBeside = line.id;
      continue;
    }
    const inResponse = line.response === unreached || line.blocks[0]?.kind === "result";
    if (unreached !== null && !inResponse && lastBeside !== null) rejoined.set(line, lastBeside);
    unreached = null;
    reached = line.response ?? reached;
  }
  return rejoined;
}
