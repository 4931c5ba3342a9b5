import { agentNamed } from "../../plumbing/agents/mod.ts";
import { isLocatable } from "../../plumbing/find/find_session.ts";
import { BLOCK_KINDS } from "../../plumbing/model/block.ts";
import { folderOf } from "../../plumbing/model/listing.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { grouped } from "../../plumbing/model/text.ts";
import type { ForkRecord } from "../../plumbing/write/fork_record.ts";
import { type Resumable, resumeSession, resumingLines } from "../cli/resume_session.ts";
import { pareCommand, pathWord } from "../inspect/command_line.ts";
import { bar, KIND_LOOKS } from "../output/bars.ts";
import { printResult } from "../output/notify.ts";
import { compact, percent } from "../output/numbers.ts";
import { plain } from "../output/plain.ts";
import { bold, dim, terminalWidth } from "../output/style.ts";
import type { EditFlags } from "./flags.ts";

const ARCHIVED = "pare keeps a private copy of what was folded in its archive, for as long as the fork exists.";

/** What the report needs of the record of a fork or a hand-off. Only a hand-off changes the agent and the folder. */
type Written = Pick<ForkRecord, "new_path" | "new_session_id" | "dry_run" | "warnings"> & {
  readonly archived?: boolean;
  readonly snapshot?: string | null;
  readonly new_agent?: string;
  readonly cwd?: string;
};

/** Reports an edit, as JSON or as `describe` and then where the result is, and resumes it if that was asked for. */
export async function reportEdit(
  source: Session,
  record: Written,
  flags: EditFlags,
  describe: () => readonly string[],
): Promise<void> {
  printResult(record, flags.json, () => [...describe(), ...outcome(source, record)]);
  if (!flags.resume || record.dry_run) return;
  const explained = !flags.json && record.new_path !== null;
  await resumeSession(resultOfEdit(source, record), { json: flags.json, explained });
}

/** The session that an edit wrote, or else its source. */
export function resultOfEdit(source: Session, record: Written): Resumable {
  const agent = agentNamed(record.new_agent) ?? source.agent, cwd = record.cwd ?? folderOf(source);
  return { agent, path: record.new_path ?? source.path, id: record.new_session_id ?? source.id, cwd };
}

/** Where the result of an edit is, and how to check, undo and resume it. */
export function outcome(source: Session, record: Written): string[] {
  if (record.new_path === null) return [];
  if (record.dry_run) return ["", "Dry run: nothing was written, and the source is unchanged."];
  const written = resultOfEdit(source, record), resuming = resumingLines(written);
  const { agent, path, id } = written, { forkNote } = agent.client;
  const isImported = agent.store.database?.holds(path), isInPlace = path === source.path && !isImported;
  // The source's name would show the source.
  const name = isLocatable(written) ? id : pathWord(written);
  return [
    "",
    isImported ? `Added ${id} to ${agent.label}'s sessions` : `${isInPlace ? "Rewrote" : "Wrote"} ${plain(path)}`,
    ...isInPlace ? [] : ["The source is unchanged."],
    ...record.archived ? [dim(ARCHIVED)] : [],
    `See what the model will get: ${plain(pareCommand(["read", name, "--sent"]))}`,
    undoLine(record.snapshot),
    ...resuming.length && forkNote && !isImported ? [dim(forkNote)] : [],
    ...resuming.length ? ["", ...resuming] : [],
  ];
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
