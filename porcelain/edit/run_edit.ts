import { PareError } from "../../plumbing/errors.ts";
import { folderOf } from "../../plumbing/model/listing.ts";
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
import { warn } from "../output/notify.ts";
import { print, printJson } from "../output/print.ts";
import type { EditFlags } from "./flags.ts";
import { outcome } from "./outcome.ts";
import { save } from "./save.ts";

/** A selection that has been through `pair-closure` and `relink`. */
export interface Prepared extends CompletePlan {
  readonly warnings: readonly string[];
}

/** One that has only been through `pair-closure`. */
type Closed = Pick<Prepared, "edits" | "warnings">;

export function prepare(session: Session, selection: readonly Selection[], options?: ClosureOptions): Prepared {
  return completed(session, closeSelection(session, selection, options));
}

export function closeSelection(
  session: Session,
  selection: readonly Selection[],
  { scope }: ClosureOptions = {},
): Closed {
  const fixed: number[] = [];
  const edits = pairClosure(session, selection, { scope, onFixed: ({ index }) => fixed.push(index) });
  if (fixed.length && !edits.length) {
    throw new PareError("empty-plan", `nothing can be removed; ${fixedWarning(fixed)}`);
  }
  return { edits, warnings: fixed.length ? [fixedWarning(fixed)] : [] };
}

export function completed(session: Session, { edits, warnings }: Closed): Prepared {
  const complete = completePlan(session, edits);
  // With nothing selected, nothing needs repairing.
  return { ...complete, edits: edits.length ? complete.edits : [], warnings };
}

/** Writes the fork, or says that there is nothing to do if there are no edits. */
export async function applyEdit(
  session: Session,
  prepared: Prepared,
  flags: EditFlags,
): Promise<ForkRecord> {
  if (flags.resume && !session.agent.client.resume(session.path, session.id)) {
    const cause = `${session.agent.label} cannot resume an edited session`;
    throw new PareError("cannot-resume", cause, "Nothing was written. Leave out --resume.");
  }
  const record = prepared.edits.length
    ? await save(session, prepared, { dryRun: flags.dryRun, inPlace: flags.inPlace })
    : { ...unchangedRecord(session, flags.dryRun ?? false), warnings: unreadableWarnings(session) };
  return { ...record, warnings: [...prepared.warnings, ...record.warnings] };
}

/** Reports an edit, as JSON or as `describe` and then where the result is, and resumes it if that was asked for. */
export async function reportEdit(
  session: Session,
  record: ForkRecord,
  flags: EditFlags,
  describe: () => readonly string[],
): Promise<void> {
  record.warnings.forEach(warn);
  if (flags.json) printJson(record);
  else print(...describe(), ...outcome(session, record));
  if (!flags.resume || record.dry_run) return;
  const { resumeSession } = await import("../cli/resume_session.ts");
  await resumeSession({
    agent: session.agent,
    path: record.new_path ?? session.path,
    id: record.new_session_id ?? session.id,
    cwd: folderOf(session),
  }, { json: flags.json, explained: !flags.json && record.new_path !== null });
}
