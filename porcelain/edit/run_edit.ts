import { hasRecallTool } from "../../plumbing/agents/shared/extension_folder.ts";
import { PareError } from "../../plumbing/errors.ts";
import type { Edit } from "../../plumbing/model/edit.ts";
import type { Selection } from "../../plumbing/model/selection.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { completePlan } from "../../plumbing/plan/complete_plan.ts";
import { type ClosureOptions, pairClosure } from "../../plumbing/plan/pair_closure.ts";
import type { CompletePlan } from "../../plumbing/plan/relink.ts";
import {
  fixedWarning,
  type ForkRecord,
  unchangedRecord,
  unreadableWarnings,
} from "../../plumbing/write/fork_record.ts";
import { type WriteOptions, writePlan } from "../../plumbing/write/write_fork.ts";
import { watched } from "../cli/watched.ts";
import type { EditFlags } from "./flags.ts";

/** A selection that has been through `pair-closure` and `relink`. */
export interface Prepared extends CompletePlan {
  readonly warnings: readonly string[];
}

/** `remarksOn` is given the closed selection, and may add notes and warnings. */
export function prepare(
  session: Session,
  selection: readonly Selection[],
  { scope }: ClosureOptions = {},
  remarksOn?: (edits: readonly Edit[]) => { notes: Edit[]; warnings: string[] },
): Prepared {
  const fixed: number[] = [];
  const edits = pairClosure(session, selection, { scope, onFixed: ({ index }) => fixed.push(index) });
  if (fixed.length && !edits.length) {
    throw new PareError("empty-plan", `nothing can be removed; ${fixedWarning(fixed)}`);
  }
  const { notes = [], warnings = [] } = remarksOn?.(edits) ?? {};
  if (fixed.length) warnings.unshift(fixedWarning(fixed));
  const complete = completePlan(session, edits.concat(notes));
  // With nothing selected, nothing needs repairing.
  return { ...complete, edits: edits.length ? complete.edits : [], warnings };
}

/** Writes the fork, or says that there is nothing to do if there are no edits. */
export async function applyEdit(session: Session, prepared: Prepared, flags: EditFlags): Promise<ForkRecord> {
  if (flags.resume && !session.agent.client.resume(session.path, session.id)) {
    const cause = `${session.agent.label} cannot resume an edited session`;
    throw new PareError("cannot-resume", cause, "Nothing was written. Leave out --resume.");
  }
  const record = prepared.edits.length
    ? await save(session, prepared, { dryRun: flags.dryRun, inPlace: flags.inPlace })
    : { ...unchangedRecord(session, flags.dryRun ?? false), warnings: unreadableWarnings(session) };
  return { ...record, warnings: [...prepared.warnings, ...record.warnings] };
}

/** Applies a plan for a command: with progress, and stopped cleanly by a signal. */
export function save(session: Session, plan: CompletePlan, options: WriteOptions): Promise<ForkRecord> {
  const activity = options.dryRun ? "checking" : "writing", recallTool = hasRecallTool(session.agent);
  return watched(activity, (watch) => writePlan(session, plan, { ...options, ...watch, recallTool }));
}
