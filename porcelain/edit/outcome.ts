import type { Session } from "../../plumbing/model/session.ts";
import type { ForkRecord } from "../../plumbing/write/fork_record.ts";
import { type Resumable, resumableOf, resumingLines } from "../cli/resume_session.ts";
import { plain } from "../output/plain.ts";
import { dim } from "../output/style.ts";
import { undoLine } from "../output/undo_line.ts";

export const DRY_RUN_LINE = "Dry run: nothing was written, and the source is unchanged.";

/** The fork that an edit wrote, or else its source. */
export function resultOfEdit(source: Session, { new_path, new_session_id }: ForkRecord): Resumable {
  return { ...resumableOf(source), path: new_path ?? source.path, id: new_session_id ?? source.id };
}

/** Where the result of an edit is, and how to go on with it. */
export function outcome(source: Session, record: ForkRecord): string[] {
  if (record.new_path === null) return [];
  if (record.dry_run) return ["", DRY_RUN_LINE];
  const remarks = record.archived
    ? [dim("pare keeps a private copy of what was folded in its archive, for as long as the fork exists.")]
    : [];
  return ["", ...writtenLines(source, resultOfEdit(source, record), remarks, record.snapshot)];
}

/** Where a fork or a hand-off of `source` is, then the remarks, then how to undo it and to resume it. */
export function writtenLines(
  source: Session,
  written: Resumable,
  remarks: readonly string[] = [],
  snapshot: string | null = null,
): string[] {
  const { agent, path, id } = written, { forkNote } = agent.client, resuming = resumingLines(written);
  const isImported = agent.store.database?.holds(path), isInPlace = path === source.path && !isImported;
  return [
    isImported ? `Added ${id} to ${agent.label}'s sessions` : `${isInPlace ? "Rewrote" : "Wrote"} ${plain(path)}`,
    ...isInPlace ? [] : ["The source is unchanged."],
    ...remarks,
    undoLine(snapshot),
    ...resuming.length && forkNote && !isImported ? [dim(forkNote)] : [],
    ...resuming.length ? ["", ...resuming] : [],
  ];
}
