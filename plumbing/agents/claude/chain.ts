import { MessagesById } from "../shared/messages_by_id.ts";
import { type ClaudeMessage, type Facts, isChained } from "./describe.ts";

/** The lines that the client loads, and how they hang together. */
export interface Chain {
  /** In file order, without sidechains and without lines whose id a later one has taken. */
  readonly lines: readonly ClaudeMessage[];
  readonly ids: MessagesById<Facts>;
  /** The line that a line follows. */
  parentOf(line: ClaudeMessage): ClaudeMessage | undefined;
  /** The latest record that chooses a branch. */
  readonly pointer?: ClaudeMessage;
  /** The compaction that a resume starts from. */
  readonly boundary?: ClaudeMessage;
}

export function chainOf(messages: readonly ClaudeMessage[]): Chain {
  // A subagent's own file has only sidechain lines.
  const hasMain = messages.some((line) => isChained(line) && !line.facts.sidechain);
  const main = messages.filter((line) => isChained(line) && !(hasMain && line.facts.sidechain));
  const ids = new MessagesById(main);
  const lines = ids.hasRepeats ? main.filter((line) => line.id === null || ids.get(line.id) === line) : main;
  const parents = new Array<ClaudeMessage | undefined>(messages.length);
  let compactedAt = -1;
  lines.forEach(({ index, parentId, facts }, at) => {
    if (facts.kind === "boundary") compactedAt = index;
    if (parentId === null) return;
    // Nearly always it is the line before. Not hashing the id then saves a quarter of the time to link.
    const parent = parentId === lines[at - 1]?.id ? lines[at - 1] : ids.get(parentId);
    // A mod's compaction writes its copies in order, and a copied result still names its call from before the boundary.
    const namesOriginal = facts.copyOf !== undefined && (parent?.index ?? -1) < compactedAt;
    parents[index] = namesOriginal ? lines[at - 1] : parent;
  });
  const parentOf = ({ index }: ClaudeMessage): ClaudeMessage | undefined => parents[index];
  const chain = { lines, ids, parentOf, pointer: messages.findLast(({ facts }) => facts.kind === "pointer") };
  return { ...chain, boundary: boundaryOf(chain) };
}

/**
 * The last compaction, unless the conversation goes on from before it. Once a compaction has preserved lines, the client
 * discards all that came before the last one, and so cannot go around it.
 */
function boundaryOf(chain: Chain): ClaudeMessage | undefined {
  const { lines, ids, parentOf, pointer } = chain;
  const boundaries = lines.filter(({ facts }) => facts.kind === "boundary"), last = boundaries.at(-1);
  if (!last) return undefined;
  const preserving = boundaries.findLast(({ facts }) => facts.preserved);
  if (preserving && (preserving !== last || preservedLines(last, chain).whole)) return last;
  // A compaction cancels the pointers before it.
  const named = pointer && pointer.index > last.index ? ids.get(pointer.facts.target ?? "") : undefined;
  let root = named && named.index < last.index ? named : lastLine(lines, parentOf)!;
  // Counted, since parents may form a cycle.
  for (let steps = lines.length; steps && root.facts.kind !== "boundary"; steps--) root = parentOf(root) ?? root;
  return boundaries.findLast(({ index }) => index <= root.index);
}

/**
 * Where the conversation ends: at its last line other than progress. A line that was written late, or a second time,
 * can have descendants already, and then the last of those to have none is the end.
 */
export function lastLine(lines: readonly ClaudeMessage[], parentOf: Chain["parentOf"]): ClaudeMessage | undefined {
  const canEnd = ({ type }: ClaudeMessage): boolean => type !== "progress";
  const last = lines.findLast(canEnd) ?? lines.at(-1);
  if (!last || !lines.some((line) => parentOf(line) === last)) return last;
  const children = Map.groupBy(lines, parentOf), descendants = new Set(children.get(last));
  // The loop also visits the lines that it adds.
  for (const line of descendants) children.get(line)?.forEach((child) => descendants.add(child));
  if (descendants.has(last)) return last;
  const continued = new Set<ClaudeMessage | undefined>();
  for (const line of [...descendants].reverse()) if (canEnd(line) || continued.has(line)) continued.add(parentOf(line));
  return lines.findLast((line) => descendants.has(line) && canEnd(line) && !continued.has(line)) ?? last;
}

/** The lines that a boundary carries over, and whether all that it names are there. */
export function preservedLines(boundary: ClaudeMessage, chain: Chain): { lines: ClaudeMessage[]; whole: boolean } {
  const { preserved } = boundary.facts, { ids } = chain;
  if (!preserved) return { lines: [], whole: true };
  if (preserved.ids) {
    const lines = [...new Set(preserved.ids)].flatMap((id) => ids.get(id) ?? []);
    return { lines, whole: preserved.ids.every((id) => ids.has(id)) };
  }
  const walked = new Set<ClaudeMessage>();
  for (let line = ids.get(preserved.tail ?? ""); line && !walked.has(line); line = ids.get(line.parentId ?? "")) {
    walked.add(line);
    if (line.id === preserved.head) return { lines: [...walked].reverse(), whole: true };
  }
  // A segment with a hole in it is what was written between its ends.
  const first = ids.get(preserved.head ?? "") ?? [...walked].at(-1), last = ids.get(preserved.tail ?? "") ?? boundary;
  const between = ({ index, fixed }: ClaudeMessage): boolean =>
    first !== undefined && first.index <= index && index <= last.index && !fixed;
  return { lines: chain.lines.filter(between), whole: false };
}

/** Gives the last line that makes the call with this id. */
export type CallFinder = (callId: string) => ClaudeMessage | undefined;

/** Many sessions never ask, so its table is made at the first question. */
export function callFinder({ lines }: Chain): CallFinder {
  let calls: Map<string | undefined, ClaudeMessage> | undefined;
  return (wanted) => {
    if (calls) return calls.get(wanted);
    calls = new Map();
    for (const line of lines) for (const { kind, callId } of line.blocks) if (kind === "call") calls.set(callId, line);
    return calls.get(wanted);
  };
}
