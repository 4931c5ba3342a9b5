import { DROP, type Edit, editOf } from "../../model/edit.ts";
import { isDropped, type Plan } from "../../model/plan.ts";
import { type Facts, isState, type PiMessage } from "./describe.ts";
import type { PiSession } from "./link.ts";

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
  const losesEdit = (entry: PiMessage): boolean => contextEdits.has(entry) && isDropped(plan, contextEdits.get(entry)!);
  const wouldReturn = (entry: PiMessage): boolean =>
    losesEdit(entry) && contextEdits.get(entry)!.facts.replacement === null && !entry.fixed;
  const isStale = (entry: PiMessage): boolean => {
    const { kind, target: id } = entry.facts;
    if (kind !== "edit" && kind !== "label") return kind === "title" || isStray(entry) || wouldReturn(entry);
    const target = ids.get(id ?? "");
    if (!target) return false;
    if (isDropped(plan, target) || wouldReturn(target)) return true;
    return kind === "edit" && (losesEdit(target) || absorbsEdit(session, plan, target));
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
