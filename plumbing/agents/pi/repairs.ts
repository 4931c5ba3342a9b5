import { DROP, type Edit, editOf } from "../../model/edit.ts";
import { isDropped, type Plan } from "../../model/plan.ts";
import { seedBeside } from "../shared/ids.ts";
import { survivingAncestors } from "../shared/parents.ts";
import { type Facts, isState, type PiMessage } from "./describe.ts";
import type { PiSession } from "./link.ts";

/** The id of an entry that pare adds beside `entry`. Pi takes any string, and its own have 8 digits. */
export function addedId(session: PiSession, entry: PiMessage, purpose: string): string {
  return seedBeside(session, entry, purpose, 16);
}

/** An entry's id in the fork, where one that had none is given one. */
export function idOf(session: PiSession, entry: PiMessage): string {
  return entry.id ?? addedId(session, entry, "id");
}

/** The id of the entry that holds a fork's branches together when their common start is gone. */
export function rootId(session: PiSession): string {
  return addedId(session, session.messages[0], "root");
}

/** The settings and extensions' state from the compacted history, then the thread, then the labels of all that. */
export function flatten({ messages, thread, links }: PiSession): PiMessage[] {
  const { path, window } = links, header = messages.find(({ facts }) => facts.kind === "header");
  const state = path.slice(0, window.from).filter(isState);
  const pointers = messages.filter(({ facts: { kind } }) => kind === "label" || kind === "edit");
  const kept = state.concat(thread), ids = new Set(pointers.length ? kept.map(({ id }) => id) : []);
  const applies = ({ facts: { target } }: PiMessage): boolean => ids.has(target ?? "");
  return (header ? [header] : []).concat(
    kept.filter((entry) => entry.facts.kind === "edit" ? applies(entry) : entry.facts.kind !== "label"),
    pointers.filter((entry) => entry.facts.kind === "label" && applies(entry)),
  );
}

export function repairs(session: PiSession, plan: Plan<Facts>): Edit[] {
  const { ids, edits: contextEdits } = session.links, edits: Edit[] = [];
  // An entry whose edit goes must not come back as it was: it is left out, or written with the edit applied.
  const unedited = (entry: PiMessage): boolean => contextEdits.has(entry) && isDropped(plan, contextEdits.get(entry)!);
  const resurfaces = (entry: PiMessage): boolean =>
    unedited(entry) && contextEdits.get(entry)!.facts.replacement === null && !entry.fixed;
  const isStale = (entry: PiMessage): boolean => {
    const { kind, target: id } = entry.facts;
    if (kind !== "edit" && kind !== "label") return kind === "title" || isStray(entry) || resurfaces(entry);
    const target = ids.get(id ?? "");
    if (!target) return false;
    if (isDropped(plan, target) || resurfaces(target)) return true;
    return kind === "edit" && (unedited(target) || absorbsEdit(session, plan, target));
  };
  for (const entry of plan.sequence) {
    if (!isDropped(plan, entry) && isStale(entry)) edits.push(editOf(session, entry, DROP, "bookkeeping"));
  }
  return edits;
}

/** A carrier of a compaction that was given up. */
function isStray({ facts, restated }: PiMessage): boolean {
  return facts.carried === true && !restated;
}

/** An edit's content would win over any change to its target, so the target takes that content and is changed then. */
function absorbsEdit({ links }: PiSession, plan: Plan<Facts>, target: PiMessage): boolean {
  const change = plan.changes.get(target.index), edit = links.edits.get(target);
  if (!change || !edit?.facts.replacement) return false;
  return change.blocks.size > 0 || target.blocks.some(({ flaw }) => flaw && change.fixes.includes(flaw));
}

export function relinks(session: PiSession, plan: Plan<Facts>): Edit[] {
  const { sequential, entries, ids, breaks } = session.links;
  if (sequential) return [];
  const brokenIds = new Map(breaks.keys().map((entry) => [idOf(session, entry), entry]));
  const everyId = { get: (id: string): PiMessage | undefined => brokenIds.get(id) ?? ids.get(id) };
  const parentOf = (entry: PiMessage): string | null => {
    const broken = breaks.get(entry);
    // The fork's title follows the last entry, so one without an id is linked unasked.
    const bridged = broken && (entry.id === null || plan.changes.get(entry.index)?.fixes.includes(broken.fault.code));
    return bridged ? broken.bridge ? idOf(session, broken.bridge) : null : entry.parentId;
  };
  const ancestorOf = survivingAncestors(plan, everyId, parentOf);
  const survivors = entries.filter((entry) => !isDropped(plan, entry) && (entry.id !== null || breaks.has(entry)));
  const parents = survivors.map((entry) => {
    const parent = ancestorOf(parentOf(entry));
    return parent === entry.id ? null : parent;
  });
  const roots = survivors.filter((_, at) => parents[at] === null);
  // Branches that lose their common start would look like damage.
  const split = roots.length > 1 && roots.some(({ parentId }) => parentId !== null) &&
    ![...breaks.values()].some(({ fault }) => fault.severity === "error");
  return survivors.flatMap((entry, at) => {
    const to = parents[at] ?? (split ? rootId(session) : null);
    const settled = to === entry.parentId || plan.changes.get(entry.index)?.parentId !== undefined;
    return settled ? [] : editOf(session, entry, { op: "relink", from: entry.parentId, to }, "relink");
  });
}
