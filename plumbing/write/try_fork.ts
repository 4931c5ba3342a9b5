import { forkLines } from "../agents/shared/fork_lines.ts";
import type { Plan } from "../model/plan.ts";
import type { Session } from "../model/session.ts";
import { ForkIndexer, type IndexedFork } from "./fork_indexer.ts";

/** The index of a plan's fork, read from the text that would be written. */
export function tryFork(session: Session, plan: Plan): IndexedFork {
  const fork = { id: session.agent.store.ids.create(), time: new Date().toISOString(), title: "", inPlace: false };
  const indexer = new ForkIndexer(session, fork.id);
  for (const line of forkLines(session, plan, fork)) indexer.addLine(plan, line);
  return indexer.finish();
}
