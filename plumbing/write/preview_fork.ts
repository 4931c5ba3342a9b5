import { forkLines } from "../agents/shared/fork_lines.ts";
import type { Selection } from "../model/selection.ts";
import type { Session } from "../model/session.ts";
import { type ClosureOptions, pairClosure } from "../plan/pair_closure.ts";
import { completePlan } from "../plan/relink.ts";
import { ForkIndexer } from "./fork_indexer.ts";

/** The index of the fork that a selection would give, for measuring it. It has no bodies, and is not checked. */
export function previewFork(session: Session, selection: readonly Selection[], options?: ClosureOptions): Session {
  if (!selection.length) return session;
  const { plan } = completePlan(session, pairClosure(session, selection, options));
  const fork = { id: session.id, time: new Date().toISOString(), title: "", inPlace: false };
  const indexer = new ForkIndexer(session, fork.id);
  for (const line of forkLines(session, plan, fork)) {
    if ("kept" in line) indexer.addKept(line.kept, line.parentId);
    else indexer.addRecord(line.record, line.from);
  }
  return indexer.finish().session;
}
