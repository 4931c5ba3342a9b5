import { type Chain, preservedLines } from "./chain.ts";
import type { ClaudeMessage } from "./describe.ts";

/** The part of a chain that a resume looks at: the lines since its compaction, and those that this one carried over. */
export interface LoadedWindow {
  /** The lines from the compaction on, or all if there is none. */
  readonly recent: readonly ClaudeMessage[];
  /** The lines from before the compaction that it preserves, in order. */
  readonly carried: ReadonlySet<ClaudeMessage>;
  /** Whether all the lines that it names are in the file. */
  readonly whole: boolean;
  /** The recent line that the carried ones follow, and that stands for them as a parent or a leaf. */
  readonly anchor?: ClaudeMessage;
  /** The recent line that a line follows. */
  parentOf(line: ClaudeMessage): ClaudeMessage | undefined;
  /** The recent line that an id stands for. */
  find(id: string): ClaudeMessage | undefined;
}

export function loadedWindow(messages: readonly ClaudeMessage[], chain: Chain): LoadedWindow {
  const { boundary, ids } = chain;
  const recent = boundary ? linesSince(boundary, messages, chain) : chain.lines;
  const { lines: preserved, whole } = boundary ? preservedLines(boundary, chain) : { lines: [], whole: true };
  const carried = new Set(preserved.filter((line) => line.index < boundary!.index));
  const anchor = ids.get(boundary?.facts.preserved?.anchor ?? "") ?? boundary;
  const isRecent = (line: ClaudeMessage): boolean => line.index >= recent[0].index;
  return {
    recent,
    carried,
    whole,
    anchor,
    parentOf(line): ClaudeMessage | undefined {
      const parent = chain.parentOf(line);
      if (!parent || isRecent(parent)) return parent;
      // Whatever names a line from before a preserving compaction is put after what that one carried over.
      return carried.has(parent) || (carried.size > 0 && whole) ? anchor : undefined;
    },
    find(id): ClaudeMessage | undefined {
      const line = ids.get(id);
      if (line && carried.has(line)) return anchor;
      return line && isRecent(line) ? line : undefined;
    },
  };
}

/** A boundary that was written twice counts from the first time. */
function linesSince(boundary: ClaudeMessage, messages: readonly ClaudeMessage[], { lines }: Chain): ClaudeMessage[] {
  const first = messages.find(({ id, fixed }) => fixed && id !== null && id === boundary.id) ?? boundary;
  return lines.slice(lines.findIndex(({ index }) => index >= first.index));
}
