import { type Edit, relinkTo } from "../../model/edit.ts";
import { hasFix, isDropped, type Plan } from "../../model/plan.ts";
import { seedBeside } from "../shared/ids.ts";
import { survivingAncestors } from "../shared/parents.ts";
import type { Facts, PiMessage } from "./describe.ts";
import type { PiSession } from "./link.ts";

/** Points each entry that stays at its nearest ancestor that stays. */
export function relinks(session: PiSession, plan: Plan<Facts>): Edit[] {
  const { sequential, entries, ids, breaks } = session.links;
  if (sequential) return [];
  const brokenIds = new Map(breaks.keys().map((entry) => [idOf(session, entry), entry]));
  const everyId = { get: (id: string): PiMessage | undefined => brokenIds.get(id) ?? ids.get(id) };
  const parentOf = (entry: PiMessage): string | null => {
    const broken = breaks.get(entry);
    // The fork's title follows the last entry, so one without an id is linked unasked.
    const isMended = broken && (entry.id === null || hasFix(plan, entry, broken.fault.code));
    if (!isMended) return entry.parentId;
    return broken.bridge ? idOf(session, broken.bridge) : null;
  };
  const ancestorOf = survivingAncestors(plan, everyId, parentOf);
  const survivors = entries.filter((entry) => !isDropped(plan, entry) && (entry.id !== null || breaks.has(entry)));
  const parents = survivors.map((entry) => {
    const parent = ancestorOf(parentOf(entry));
    return parent === entry.id ? null : parent;
  });
  const roots = survivors.filter((_, at) => parents[at] === null);
  // Branches that lose their common start would look like damage.
  const needsRoot = roots.length > 1 && roots.some(({ parentId }) => parentId !== null) &&
    ![...breaks.values()].some(({ fault }) => fault.severity === "error");
  return survivors.flatMap((entry, at) => {
    const to = parents[at] ?? (needsRoot ? rootId(session) : null);
    const isLinked = to === entry.parentId || plan.changes.get(entry.index)?.parentId !== undefined;
    return isLinked ? [] : relinkTo(session, entry, to);
  });
}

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
