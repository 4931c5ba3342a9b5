import type { Selection } from "../model/selection.ts";
import type { Session } from "../model/session.ts";
import { addNotes } from "../plan/add_notes.ts";
import { type ClosureOptions, pairClosure } from "../plan/pair_closure.ts";
import { completePlan } from "../plan/relink.ts";
import { ForkBuilder } from "./fork_builder.ts";

/** The index of the fork that a selection would give, for measuring it. It has no bodies, and is not checked. */
export function previewFork(session: Session, selection: readonly Selection[], options?: ClosureOptions): Session {
  if (!selection.length) return session;
  const edits = pairClosure(session, selection, options), { plan } = completePlan(session, edits);
  addNotes(session, plan, edits);
  const builder = new ForkBuilder(session, plan, {
    id: session.id,
    time: new Date().toISOString(),
    title: "",
    inPlace: false,
  });
  for (const _ of builder.lines());
  return builder.finish().session;
}
