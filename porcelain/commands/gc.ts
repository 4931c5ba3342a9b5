import { gc, type GcOptions, type GcRecord, type Holding } from "../../plumbing/archive/gc.ts";
import { requireYes } from "../cli/ask.ts";
import { command, jsonFlag, switchFlag } from "../cli/command.ts";
import { watched } from "../cli/watched.ts";
import { dryRunFlag } from "../edit/flags.ts";
import { undoLine } from "../edit/outcome.ts";
import { fromHome } from "../listing/details_line.ts";
import { removalLine } from "../listing/removal_line.ts";
import { printResult } from "../output/notify.ts";
import { byteSize, counted } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { printErr } from "../output/print.ts";
import { bold, dim } from "../output/style.ts";

/** A person sees the largest so many. */
const SHOWN = 10;

export default command({
  args: "",
  description:
    "Shows what pare holds: the sources that forks recall from, and the snapshots that `rollback` restores. It frees\n" +
    "what nothing needs, compresses the rest, and archives the sources of older forks. A shorter sweep runs by\n" +
    "itself after an edit, once a day, and frees a source only when nothing has needed it for 30 days.",
  examples: ["pare gc --dry-run", "pare gc", "pare gc --superseded --yes"],
  flags: {
    superseded: switchFlag("Also move superseded sources out of the agents' folders, into the archive"),
    dryRun: dryRunFlag,
    yes: switchFlag("Do not ask before moving sessions", "y"),
    json: jsonFlag,
  },
  async run({ superseded, dryRun, yes, json }): Promise<void> {
    const only = superseded && !dryRun && !yes ? await agreedMoves() : undefined;
    const record = await run({ superseded, only, dryRun });
    printResult(record, json, () => describe(record));
  },
});

function run(options: GcOptions): Promise<GcRecord> {
  return watched("sweeping", (watch) => gc({ ...options, ...watch }));
}

/** The paths of the sessions that may be moved. Only that needs consent: the rest is what the sweep does by itself. */
async function agreedMoves(): Promise<string[]> {
  const trial = await run({ superseded: true, dryRun: true });
  if (!trial.moved.length) return [];
  printErr([...movedLines(trial), ...freedLines(trial)]);
  requireYes("Move them?");
  return trial.moved.map(({ path }) => path);
}

function movedLines({ moved, dry_run }: GcRecord): string[] {
  if (!moved.length) return [];
  const heading = `${dry_run ? "Would move" : "Moved"} ${counted(moved.length, "superseded source")} into the archive:`;
  return [
    heading,
    ...moved.map(removalLine),
    ...dry_run ? [] : [`${undoLine()}${dim(" (`pare rollback --list` shows how to get one back later)")}`],
  ];
}

function freedLines({ freed, dry_run }: GcRecord): string[] {
  if (!freed.length) return [];
  const copies = `${counted(freed.length, "copy", "copies")} that nothing needs`;
  return [
    `${dry_run ? "Would free" : "Freed"} ${copies}, ${sizeOf(freed)}:`,
    ...freed.map(({ id, path }) => `  ${plainLine(id)}  ${dim(plainLine(fromHome(path)))}`),
  ];
}

function describe(record: GcRecord): string[] {
  const { compressed, adopted, dry_run } = record;
  const did = (done: string, planned: string): string => dry_run ? `Would ${planned}` : done;
  const actions = [
    ...movedLines(record),
    adopted.length && `${did("Archived", "archive")} the sources of ${counted(adopted.length, "more session")}.`,
    ...freedLines(record),
    compressed.length && `${did("Compressed", "compress")} ${counted(compressed.length, "source")}.`,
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
