import type { Fault } from "../../model/fault.ts";
import { MessageSet } from "../../model/message_set.ts";
import { MessagesById } from "../shared/messages_by_id.ts";
import { walkParents, withReach } from "../shared/parents.ts";
import { type ClaudeMessage, type Facts, isChained } from "./describe.ts";
import { withParallels } from "./parallels.ts";

/** The client mends a missing parent by itself if the line before is no older than this. */
const BRIDGE_MS = 5000;

/** The lines that the client loads, and how they hang together. */
export interface Chain {
  /** In file order, without sidechains and without lines whose id a later one has taken. */
  readonly lines: readonly ClaudeMessage[];
  readonly ids: MessagesById<Facts>;
  /** The line that a line follows. */
  parentOf(line: ClaudeMessage): ClaudeMessage | undefined;
  /** The compaction that a resume starts from. */
  readonly boundary?: ClaudeMessage;
}

export interface Thread {
  readonly lines: readonly ClaudeMessage[];
  /** The lines that a broken link cuts off. */
  readonly stranded: ReadonlySet<ClaudeMessage>;
  /** For each line with a broken link, the line that it should follow. */
  readonly bridges: ReadonlyMap<ClaudeMessage, ClaudeMessage>;
  /** The leaf's ancestors. The other lines are loaded as parts of parallel calls. */
  readonly path: MessageSet;
  readonly faults: readonly Fault[];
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
    // Nearly always it is the line before, which spares hashing the id.
    const parent = parentId === lines[at - 1]?.id ? lines[at - 1] : ids.get(parentId);
    // A mod's compaction writes its copies in order, and a copied result still names its call from before the boundary.
    const namesOriginal = facts.copyOf !== undefined && (parent?.index ?? -1) < compactedAt;
    parents[index] = namesOriginal ? lines[at - 1] : parent;
  });
  const parentOf = ({ index }: ClaudeMessage): ClaudeMessage | undefined => parents[index];
  return { lines, ids, parentOf, boundary: boundaryOf(messages, { lines, ids, parentOf }) };
}

/**
 * The last compaction, unless the conversation goes on from before it. Once a compaction has preserved lines, the client
 * discards all that came before the last one, and so cannot go around it.
 */
function boundaryOf(messages: readonly ClaudeMessage[], chain: Chain): ClaudeMessage | undefined {
  const { lines, ids, parentOf } = chain;
  const boundaries = lines.filter(({ facts }) => facts.kind === "boundary"), last = boundaries.at(-1);
  if (!last) return undefined;
  const preserving = boundaries.findLast(({ facts }) => facts.preserved);
  if (preserving && (preserving !== last || preservedLines(last, chain).whole)) return last;
  // A compaction cancels the pointers before it.
  const pointer = messages.findLast(({ facts }) => facts.kind === "pointer");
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
function lastLine(lines: readonly ClaudeMessage[], parentOf: Chain["parentOf"]): ClaudeMessage | undefined {
  const speaks = ({ type }: ClaudeMessage): boolean => type !== "progress",
    last = lines.findLast(speaks) ?? lines.at(-1);
  if (!last || !lines.some((line) => parentOf(line) === last)) return last;
  const children = Map.groupBy(lines, parentOf), descendants = new Set(children.get(last));
  for (const line of descendants) children.get(line)?.forEach((child) => descendants.add(child));
  if (descendants.has(last)) return last;
  const continued = new Set<ClaudeMessage | undefined>();
  for (const line of [...descendants].reverse()) if (speaks(line) || continued.has(line)) continued.add(parentOf(line));
  return lines.findLast((line) => descendants.has(line) && speaks(line) && !continued.has(line)) ?? last;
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

/** The turns that were rewound, if the conversation goes on from the middle of what a compaction carried over. */
function rewound(carried: ReadonlySet<ClaudeMessage>, walked: readonly ClaudeMessage[], chain: Chain): ClaudeMessage[] {
  const entry = walked.map(chain.parentOf).find((parent) => parent && carried.has(parent));
  const later = entry ? [...carried].slice([...carried].indexOf(entry) + 1) : [];
  const prompt = later.findIndex(({ type, blocks }) => type === "user" && blocks[0]?.kind === "prompt");
  return prompt < 0 ? [] : later.slice(prompt);
}

/** What a compaction carried over after the line that a rewind's pointer names. */
function pastPointer(messages: readonly ClaudeMessage[], carried: ReadonlySet<ClaudeMessage>): ClaudeMessage[] {
  const { target, explicit } = messages.findLast(({ facts }) => facts.kind === "pointer")?.facts ?? {};
  const at = explicit ? [...carried].findIndex(({ id }) => id === target) : -1;
  return at < 0 ? [] : [...carried].slice(at + 1);
}

/** Works out what a resume loads, and what it would load if no link were broken. */
export function threadOf(messages: readonly ClaudeMessage[], chain: Chain): Thread {
  const { boundary, ids } = chain, leafFaults: Fault[] = [], breaks: Fault[] = [];
  const recent = boundary ? linesSince(boundary, messages, chain) : chain.lines;
  const kept = boundary ? preservedLines(boundary, chain) : { lines: [], whole: true };
  const carried = new Set(kept.lines.filter((line) => line.index < boundary!.index));
  const anchor = ids.get(boundary?.facts.preserved?.anchor ?? "") ?? boundary;
  const isRecent = (line: ClaudeMessage | undefined): line is ClaudeMessage =>
    line !== undefined && line.index >= recent[0].index;
  const parentOf = (line: ClaudeMessage): ClaudeMessage | undefined => {
    const parent = chain.parentOf(line);
    if (!parent || isRecent(parent)) return parent;
    // Whatever names a line from before a preserving compaction is put after what that one carried over.
    return carried.has(parent) || (carried.size > 0 && kept.whole) ? anchor : undefined;
  };
  const findRecent = (id: string): ClaudeMessage | undefined => {
    const line = ids.get(id);
    return line && carried.has(line) ? anchor : isRecent(line) ? line : undefined;
  };
  const leaf = recent.length ? leafOf(messages, recent, findRecent, parentOf, leafFaults) : undefined;
  const { walked, path, stranded, bridges } = walk(messages, recent, leaf, parentOf, breaks, chain);
  const lines = withParallels(walked, path, recent, ids, stranded);
  const faults = [...leafFaults, ...withReach(breaks, lines.length, stranded.size)];
  if (boundary && !kept.whole) {
    const message = "the compaction keeps a line that is not in the file";
    // If none of them is there, the client sends all that the file has.
    const severity = carried.size ? "error" : "warning";
    faults.push({ code: "missing-kept-line", severity, index: boundary.index, message });
  }
  if (!carried.size) return { lines, stranded, bridges, path, faults };
  const left = leaf === anchor ? pastPointer(messages, carried) : rewound(carried, walked, chain);
  for (const line of left) carried.delete(line);
  if (!kept.whole || stranded.has(anchor!)) { for (const line of carried) stranded.add(line); }
  const at = lines.indexOf(anchor!) + 1 || 1;
  return { lines: [...lines.slice(0, at), ...carried, ...lines.slice(at)], stranded, bridges, path, faults };
}

/** A boundary that was written twice counts from the first time. */
function linesSince(boundary: ClaudeMessage, messages: readonly ClaudeMessage[], { lines }: Chain): ClaudeMessage[] {
  const first = messages.find(({ id, fixed }) => fixed && id !== null && id === boundary.id) ?? boundary;
  return lines.slice(lines.findIndex(({ index }) => index >= first.index));
}

/** The last line, unless the last pointer names a line that it does not descend from. */
function leafOf(
  messages: readonly ClaudeMessage[],
  recent: readonly ClaudeMessage[],
  find: (id: string) => ClaudeMessage | undefined,
  parentOf: (line: ClaudeMessage) => ClaudeMessage | undefined,
  faults: Fault[],
): ClaudeMessage | undefined {
  const last = lastLine(recent, parentOf)!, pointer = messages.findLast(({ facts }) => facts.kind === "pointer");
  if (!pointer || pointer.index < recent[0].index) return last;
  const { target, explicit } = pointer.facts, named = find(target ?? "");
  const overrules = explicit === true && last.index < pointer.index;
  if (target === undefined ? !overrules : !named) return last;
  const ancestors = new Set<ClaudeMessage>();
  let line: ClaudeMessage | undefined = last;
  for (; line && line !== named && !ancestors.has(line); line = parentOf(line)) ancestors.add(line);
  if (line === named && !overrules) return last;
  const missed = [...ancestors].filter((line) => line.role !== "system" && line.index > (named?.index ?? -1));
  if (missed.length) {
    const message = `the session resumes from ${named ? `@${named.index}` : "nothing"}, not from its last line`;
    faults.push({ code: "leaf-behind", severity: "error", index: pointer.index, message });
  }
  return named;
}

/** Follows parents from the leaf, and steps over each break to the line before it. */
function walk(
  messages: readonly ClaudeMessage[],
  recent: readonly ClaudeMessage[],
  leaf: ClaudeMessage | undefined,
  parentOf: (line: ClaudeMessage) => ClaudeMessage | undefined,
  faults: Fault[],
  chain: Chain,
): {
  walked: ClaudeMessage[];
  path: MessageSet;
  stranded: Set<ClaudeMessage>;
  bridges: Map<ClaudeMessage, ClaudeMessage>;
} {
  const bridges = new Map<ClaudeMessage, ClaudeMessage>();
  let cutAt: ClaudeMessage | undefined;
  const parentUnlessBoundary = (line: ClaudeMessage): ClaudeMessage | undefined =>
    line.facts.kind === "boundary" ? undefined : parentOf(line);
  const { path: walked, onPath } = walkParents(
    recent,
    leaf,
    parentUnlessBoundary,
    ({ message: line, previous, cycle, walked }) => {
      if (line.facts.kind === "boundary" || !previous) return undefined;
      if (line.id !== null && line.parentId === null && startsOver(messages, recent, line)) return undefined;
      // Lines without ids have no links to break: they are read in file order.
      if (line.id === null || previous.id === null) return previous;
      const fault = breakAt(line, previous, cycle);
      // A line whose parent was compacted away starts a branch, so the lines just before it are abandoned ones.
      const branches = !cycle && fault.severity === "error" && chain.parentOf(line) !== undefined;
      const summary = branches ? recent.find(({ blocks }) => blocks[0]?.use === "summary") : undefined;
      const bridge = summary && summary.index < line.index && !walked.has(summary) ? summary : previous;
      faults.push(fault);
      bridges.set(line, bridge);
      if (fault.severity === "error") cutAt ??= line;
      return bridge;
    },
  );
  const stranded = new Set(cutAt ? walked.slice(0, walked.indexOf(cutAt)) : []);
  return { walked, path: onPath, stranded, bridges };
}

function breakAt({ index, parentId, timestamp }: ClaudeMessage, previous: ClaudeMessage, cycle: boolean): Fault {
  if (cycle) return { code: "parent-cycle", severity: "error", index, message: "its parent descends from it" };
  if (parentId === null) return { code: "null-parent", severity: "error", index, message: "it has no parent" };
  const gap = Date.parse(timestamp ?? "") - Date.parse(previous.timestamp ?? "");
  const severity = gap >= 0 && gap <= BRIDGE_MS ? "warning" : "error";
  return { code: "missing-parent", severity, index, message: "its parent is not in the conversation" };
}

/** Whether a second root is the user going back to before the first prompt, rather than damage. */
function startsOver(
  messages: readonly ClaudeMessage[],
  recent: readonly ClaudeMessage[],
  root: ClaudeMessage,
): boolean {
  const earlier = recent.filter(({ index }) => index < root.index);
  if (earlier[0].facts.kind === "boundary" || root.role === "assistant" || root.blocks[0]?.kind === "result") {
    return false;
  }
  // Before there were boundaries, a compaction started a new chain with its summary.
  if (root.blocks[0]?.use === "summary") return true;
  if (!earlier.some(({ blocks }) => blocks.some(({ kind }) => kind === "answer" || kind === "call"))) return true;
  for (let at = earlier.at(-1)!.index + 1; at < messages.length && messages[at].role !== "assistant"; at++) {
    // A rewind leaves an explicit pointer.
    if (messages[at].facts.explicit) return true;
  }
  return false;
}
