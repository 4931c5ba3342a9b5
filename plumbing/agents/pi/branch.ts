import type { Fault } from "../../model/fault.ts";
import { FORGOTTEN, UNREADABLE } from "../../model/session.ts";
import { byId } from "../shared/tree.ts";
import type { Entry } from "./describe.ts";

/** A broken link, and the entry that its line should follow. */
export interface Break {
  readonly fault: Fault;
  readonly bridge?: Entry;
}

/** The entries that the client loads, and the current branch among them. */
export interface Branch {
  /** Version 1: each entry follows the one before it. */
  readonly sequential: boolean;
  /** In file order, without those whose id a later one has taken. */
  readonly entries: readonly Entry[];
  readonly ids: ReadonlyMap<string, Entry>;
  /** From the root to the last entry in the file, across broken links. */
  readonly path: readonly Entry[];
  /** The latest first. */
  readonly breaks: ReadonlyMap<Entry, Break>;
}

/** Follows parents from the last entry, and steps over each break to the entry before it. */
export function branchOf(messages: readonly Entry[]): Branch {
  const written = messages.filter(({ type, facts }) =>
    type !== UNREADABLE && type !== FORGOTTEN && facts.kind !== "header"
  );
  const ids = byId(written), breaks = new Map<Entry, Break>();
  const entries = ids.size === written.length
    ? written
    : written.filter((entry) => (ids.get(entry.id ?? "") ?? entry) === entry);
  const sequential = messages.find(({ facts }) => facts.kind === "header")?.facts.sequential ?? !ids.size;
  if (sequential) return { sequential, entries, ids, path: entries, breaks };
  const walked = new Set<Entry>();
  let before = entries.length - 1;
  for (let entry = entries.at(-1); entry;) {
    walked.add(entry);
    const parent = ids.get(entry.parentId ?? ""), cycle = parent !== undefined && walked.has(parent);
    if (parent && !cycle && entry.id !== null) {
      entry = parent;
      continue;
    }
    while (before >= 0 && (entries[before].index >= entry.index || walked.has(entries[before]))) before--;
    const bridge: Entry | undefined = parent && !cycle ? parent : entries[before];
    if (!bridge && !cycle) break;
    const fault = faultAt(entry, cycle, entries[0]);
    breaks.set(entry, { fault, bridge });
    entry = fault.severity === "error" ? bridge : undefined;
  }
  return { sequential, entries, ids, path: [...walked].reverse(), breaks };
}

function faultAt({ index, id, parentId, facts: { kind } }: Entry, cycle: boolean, first: Entry): Fault {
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
