import type { Fault } from "../../model/fault.ts";
import type { MessageSet } from "../../model/message_set.ts";
import { type Gap, walkParents } from "../shared/parents.ts";
import type { Chain } from "./chain.ts";
import type { ClaudeMessage, Facts } from "./describe.ts";
import type { LoadedWindow } from "./window.ts";

/** What a resume loads, and what it would load if no link were broken. */
export interface Branch {
  /** In the order in which they are sent. */
  readonly lines: readonly ClaudeMessage[];
  /** Those of them that damage cuts off. */
  readonly stranded: Set<ClaudeMessage>;
  /** The leaf's ancestors. The other lines are loaded as parts of parallel calls, or were carried over. */
  readonly onPath: MessageSet;
  /** For each line with a broken link, the line that it should follow. */
  readonly bridges: ReadonlyMap<ClaudeMessage, ClaudeMessage>;
  readonly faults: readonly Fault[];
}

/** The client mends a missing parent by itself if the line before is no older than this. */
const BRIDGE_MS = 5000;

/** The branch with only its path. Follows parents from the leaf, and steps over each break to the line before it. */
export function walkFrom(
  leaf: ClaudeMessage | undefined,
  messages: readonly ClaudeMessage[],
  chain: Chain,
  { recent, parentOf }: LoadedWindow,
): Branch {
  const bridges = new Map<ClaudeMessage, ClaudeMessage>(), faults: Fault[] = [];
  // The earliest line that the client reaches, if an error stops it.
  let lastReached: ClaudeMessage | undefined;
  const parentUnlessBoundary = (line: ClaudeMessage): ClaudeMessage | undefined =>
    line.facts.kind === "boundary" ? undefined : parentOf(line);
  const cross = ({ message: line, previous, cycle, walked }: Gap<Facts>): ClaudeMessage | undefined => {
    if (line.facts.kind === "boundary" || !previous) return undefined;
    if (line.id !== null && line.parentId === null && startsOver(messages, recent, line)) return undefined;
    // Lines without ids have no links to break: they are read in file order.
    if (line.id === null || previous.id === null) return previous;
    const fault = breakAt(line, previous, cycle);
    // A line whose parent was compacted away starts a branch, so the lines just before it are abandoned ones.
    const startsBranch = !cycle && fault.severity === "error" && chain.parentOf(line) !== undefined;
    const summary = startsBranch ? recent.find(({ blocks }) => blocks[0]?.use === "summary") : undefined;
    const bridge = summary && summary.index < line.index && !walked.has(summary) ? summary : previous;
    faults.push(fault);
    bridges.set(line, bridge);
    if (fault.severity === "error") lastReached ??= line;
    return bridge;
  };
  const { path, onPath } = walkParents(recent, leaf, parentUnlessBoundary, cross);
  const stranded = new Set(lastReached ? path.slice(0, path.indexOf(lastReached)) : []);
  return { lines: path, stranded, onPath, bridges, faults };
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
