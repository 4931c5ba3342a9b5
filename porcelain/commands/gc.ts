import { gc, type GcOptions, type GcRecord, type Holding } from "../../plumbing/archive/gc.ts";
import { PareError } from "../../plumbing/errors.ts";
import { confirm, hasTerminal } from "../cli/ask.ts";
import { command, jsonFlag, switchFlag, usageError } from "../cli/command.ts";
import { findOptions } from "../cli/open_session.ts";
import { dryRunFlag } from "../edit/flags.ts";
import { interruptibly } from "../edit/save.ts";
import { fromHome } from "../listing/details_line.ts";
import { removalLine } from "../listing/removal_line.ts";
import { warn } from "../output/notify.ts";
import { byteSize, counted } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { print, printJson, writeErr } from "../output/print.ts";
import { Progress } from "../output/progress.ts";
import { bold, dim } from "../output/style.ts";

/** A person sees the largest so many. */
const SHOWN = 10;

export default command({
  args: "",
  description:
    "Shows what pare holds: the sources that forks recall from, and the snapshots that `rollback` restores. It frees\n" +
    "what nothing needs, compresses what only pare still has, and archives the sources of older forks. A shorter\n" +
    "sweep runs by itself after an edit, once a day.",
  examples: ["pare gc --dry-run", "pare gc", "pare gc --superseded --yes"],
  flags: {
    superseded: switchFlag("Also move superseded sources out of the agents' folders, into the archive"),
    dryRun: dryRunFlag,
    yes: switchFlag("Do not ask before moving sessions", "y"),
    json: jsonFlag,
  },
  async run({ superseded, dryRun, yes, json }): Promise<void> {
    const { settings } = await findOptions({});
    const only = superseded && !dryRun && !yes ? await agreedMoves({ settings }) : undefined;
    const record = await run({ settings, superseded, only, dryRun });
    record.warnings.forEach(warn);
    if (json) printJson(record);
    else print(...describe(record));
  },
});

async function run(options: GcOptions): Promise<GcRecord> {
  using progress = new Progress("sweeping");
  const onProgress = (done: number, total: number): void => progress.show(done, total);
  return await interruptibly((signal) => gc({ ...options, signal, onProgress }));
}

/** Only moving a session needs consent: the rest is what the sweep does by itself. */
async function agreedMoves(options: GcOptions): Promise<string[] | undefined> {
  const trial = await run({ ...options, superseded: true, dryRun: true });
  if (!trial.moved.length) return undefined;
  writeErr(`${movedLines(trial).join("\n")}\n`);
  if (!hasTerminal()) {
    throw usageError("nothing was changed: there is no terminal to ask on", "Pass --yes to go ahead.");
  }
  if (!confirm("Move them?")) throw new PareError("cancelled", "cancelled: nothing was changed");
  return trial.moved.map(({ session_id }) => session_id);
}

function movedLines({ moved, dry_run }: GcRecord): string[] {
  if (!moved.length) return [];
  const heading = `${dry_run ? "Would move" : "Moved"} ${counted(moved.length, "superseded source")} into the archive:`;
  return [
    heading,
    ...moved.map(removalLine),
    ...dry_run ? [] : [dim("`pare rollback --list` shows how to get one back.")],
  ];
}

function describe(record: GcRecord): string[] {
  const { freed, compressed, adopted, dry_run } = record;
  const did = (done: string, planned: string): string => dry_run ? `Would ${planned}` : done;
  const actions = [
    ...movedLines(record),
    adopted.length && `${did("Archived", "archive")} the sources of ${counted(adopted.length, "more session")}.`,
    freed.length &&
    `${did("Freed", "free")} ${counted(freed.length, "copy", "copies")} that nothing needs, ${sizeOf(freed)}.`,
    compressed.length &&
    `${did("Compressed", "compress")} ${counted(compressed.length, "source")} that only pare still has.`,
  ].filter((line) => typeof line === "string");
  return [...actions.length ? actions : ["There is nothing to free."], "", ...heldLines(record)];
}

function heldLines({ kept, state_folder }: GcRecord): string[] {
  if (!kept.length) return ["pare holds nothing."];
  const largest = kept.toSorted((a, b) => b.bytes - a.bytes || b.size - a.size).slice(0, SHOWN);
  const sources = kept.filter(({ kind }) => kind === "source").length;
  const counts = `${counted(sources, "source")} of forks and ${counted(kept.length - sources, "snapshot")}`;
  return [
    bold(`pare holds ${sizeOf(kept)} in ${plainLine(fromHome(state_folder))}: ${counts}`),
    ...largest.map(holdingLine),
    ...kept.length > SHOWN ? [dim(`  and ${kept.length - SHOWN} smaller ones, which --json lists`)] : [],
  ];
}

function holdingLine({ id, kind, bytes, session_id, path, needed_by }: Holding): string {
  const [first, ...others] = needed_by;
  const reasons = [
    first && `needed by ${first.slice(0, 13)}${others.length ? ` and ${others.length} more` : ""}`,
    kind === "snapshot" && `pare rollback ${id}`,
  ];
  const size = bytes ? byteSize(bytes) : "linked", subject = plainLine(session_id?.slice(0, 13) ?? path);
  return `  ${size.padStart(8)}  ${subject}  ${dim(plainLine(reasons.filter(Boolean).join(" · ")))}`;
}

function sizeOf(holdings: readonly Holding[]): string {
  return byteSize(holdings.reduce((sum, { bytes }) => sum + bytes, 0));
}
