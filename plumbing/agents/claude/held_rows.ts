import { asNumber, asObjects, asString, type Json } from "../../jsonl/json.ts";
import type { ClaudeMessage } from "./describe.ts";
import type { ClaudeSession } from "./link.ts";

// A mod sees a conversation as rows, one for each line that the user or the model wrote. It can hand a row back by its
// handle, which is the line's id, and the row then brings its followers: the attachments and meta lines up to the next
// row. Or it can build a row, from text and calls alone.

/** A row that the client holds, as the mod describes it. */
export interface HeldRow {
  readonly handle: string;
  /** Roughly. */
  readonly tokens: number;
  /** The ids of the calls that it makes, and of those that it answers. */
  readonly calls: readonly string[];
  readonly results: readonly string[];
}

const CHARACTERS_PER_TOKEN = 3;

export function heldRows({ rows }: Json): HeldRow[] {
  const ids = (list: unknown): string[] => Array.isArray(list) ? list.map(String) : [];
  return asObjects(rows).map(({ handle, characters, calls, results }) => ({
    handle: asString(handle) ?? "",
    tokens: Math.round((asNumber(characters) ?? 0) / CHARACTERS_PER_TOKEN),
    calls: ids(calls),
    results: ids(results),
  }));
}

/** For each row of the thread, the lines that its handle brings: itself, and then its followers. */
export function linesByRow({ thread }: ClaudeSession, rows: readonly HeldRow[]): Map<string | null, ClaudeMessage[]> {
  const handles = new Set<string | null>(rows.map(({ handle }) => handle));
  const groups = new Map<string | null, ClaudeMessage[]>();
  let group: ClaudeMessage[] = [];
  for (const line of thread) {
    // The first row also brings what stands before it.
    if (handles.has(line.id)) {
      group = groups.size ? [line] : [line, ...group];
      groups.set(line.id, group);
    } else if (!line.fixed && line.role !== "assistant" && line.blocks[0]?.kind !== "result") group.push(line);
  }
  return groups;
}
