import type { Fault } from "../../model/fault.ts";
import { FORGOTTEN, UNREADABLE } from "../../model/session.ts";
import { MessagesById } from "../shared/messages_by_id.ts";
import { walkParents } from "../shared/parents.ts";
import type { Facts, PiMessage } from "./describe.ts";

/** A broken link, and the entry that its line should follow. */
export interface Break {
  readonly fault: Fault;
  readonly bridge?: PiMessage;
}

/** The entries that the client loads, and the current branch among them. */
export interface Branch {
  /** Version 1: each entry follows the one before it. */
  readonly sequential: boolean;
  /** In file order, without those whose id a later one has taken. */
  readonly entries: readonly PiMessage[];
  readonly ids: MessagesById<Facts>;
  /** From the root to the last entry in the file, across broken links. */
  readonly path: readonly PiMessage[];
  /** The latest first. */
  readonly breaks: ReadonlyMap<PiMessage, Break>;
}

/** Follows parents from the last entry, and steps over each break to the entry before it. */
export function branchOf(messages: readonly PiMessage[]): Branch {
  const written = messages.filter(({ type, facts }) =>
    type !== UNREADABLE && type !== FORGOTTEN && facts.kind !== "header"
  );
  const ids = new MessagesById(written), breaks = new Map<PiMessage, Break>();
  const sequential = messages.find(({ facts }) => facts.kind === "header")?.facts.sequential ?? !ids.size;
  // What stands before the first entry, with no id and no content, is in no chain.
  const start = sequential ? 0 : written.findIndex(({ id, blocks }) => id !== null || blocks.length > 0);
  const chained = start > 0 ? written.slice(start) : written;
  const entries = ids.hasRepeats ? chained.filter((entry) => (ids.get(entry.id ?? "") ?? entry) === entry) : chained;
  if (sequential) return { sequential, entries, ids, path: entries, breaks };
  const named = (entry: PiMessage): PiMessage | undefined => ids.get(entry.parentId ?? "");
  const parentOf = (entry: PiMessage): PiMessage | undefined => entry.id === null ? undefined : named(entry);
  const { path } = walkParents(entries, entries.at(-1), parentOf, ({ message: entry, previous, walked }) => {
    // An entry without an id is a break even where its parent is there.
    const parent = named(entry), cycle = parent !== undefined && walked.has(parent);
    const bridge = parent && !cycle ? parent : previous;
    if (!bridge && !cycle) return undefined;
    const fault = breakAt(entry, cycle, entries[0]);
    breaks.set(entry, { fault, bridge });
    return fault.severity === "error" ? bridge : undefined;
  });
  return { sequential, entries, ids, path, breaks };
}

function breakAt({ index, id, parentId, facts: { kind } }: PiMessage, cycle: boolean, first: PiMessage): Fault {
  if (id === null) return { code: "null-parent", severity: "error", index, message: "it has no id" };
  if (cycle) return { code: "parent-cycle", severity: "error", index, message: "its parent descends from it" };
  if (parentId !== null) {
    return { code: "missing-parent", severity: "error", index, message: "its parent is not in the file" };
  }
  // Going back to a prompt that is the root starts a second tree. Pi now writes its settings first.
  return first.facts.kind === "prompt" && kind !== "response" && kind !== "result" && kind !== "title"
    ? { code: "null-parent", severity: "warning", index, message: "it starts the conversation over" }
    : { code: "null-parent", severity: "error", index, message: "it has no parent" };
}
