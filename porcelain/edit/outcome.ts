import { isLocatable } from "../../plumbing/find/find_session.ts";
import { BLOCK_KINDS } from "../../plumbing/model/block.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { grouped } from "../../plumbing/model/text.ts";
import type { ForkRecord } from "../../plumbing/write/fork_record.ts";
import { type Resumable, resumableOf, resumingLines } from "../cli/resume_session.ts";
import { commandLine, pathWord } from "../inspect/command_line.ts";
import { bar, KIND_LOOKS } from "../output/bars.ts";
import { compact, percent } from "../output/numbers.ts";
import { plain } from "../output/plain.ts";
import { bold, dim, terminalWidth } from "../output/style.ts";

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

/** Where a fork or a hand-off of `source` is, then the remarks, then how to check, undo and resume it. */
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
    `See what the model will get: ${sentCommand(written)}`,
    undoLine(snapshot),
    ...resuming.length && forkNote && !isImported ? [dim(forkNote)] : [],
    ...resuming.length ? ["", ...resuming] : [],
  ];
}

/** The source's name would show the source, so the command names the result. */
function sentCommand(written: Resumable): string {
  return plain(commandLine(isLocatable(written) ? written.id : pathWord(written), {})(["read"], ["--sent"]));
}

type Measured = Pick<ForkRecord, `context_${"tokens" | "by_kind"}_${"before" | "after"}`>;

/** `Context: 212,400 → 31,900 tokens (85% less)`. */
export function contextChange({ context_tokens_before: before, context_tokens_after: after }: Measured): string {
  const change = after < before ? ` (${percent(before - after, before)} less)` : "";
  return `Context: ${grouped(before)} → ${bold(grouped(after))} tokens${change}`;
}

/** A row of two bars for each kind of block, between blank lines. */
export function beforeAndAfter({ context_by_kind_before: before, context_by_kind_after: after }: Measured): string[] {
  const whole = Math.max(...Object.values(before), ...Object.values(after));
  const width = Math.max(4, Math.min(28, Math.floor((terminalWidth() - 30) / 2)));
  return [
    "",
    dim(`${" ".repeat(14)}${"before".padEnd(width + 7)}after`),
    ...BLOCK_KINDS.filter((kind) => before[kind] || after[kind]).map((kind) => {
      const cells = [before[kind], after[kind]].map((tokens) =>
        `${compact(tokens).padStart(5)} ${bar(kind, tokens, whole, width)}`
      );
      return `  ${KIND_LOOKS[kind].label.padEnd(12)} ${cells.join("")}`.trimEnd();
    }),
    "",
  ];
}

/** What every edit says. A snapshot can still be restored after other edits. */
export function undoLine(snapshot?: string | null): string {
  return `Undo with: pare undo${snapshot ? dim(` (or later: pare rollback ${snapshot})`) : ""}`;
}
