import { findKeptSession, rm, type RmRecord } from "../../plumbing/archive/rm.ts";
import { PareError } from "../../plumbing/errors.ts";
import type { FindOptions } from "../../plumbing/find/find_session.ts";
import { fileOf, lsSessions } from "../../plumbing/find/ls_sessions.ts";
import type { SessionFile } from "../../plumbing/model/session.ts";
import { requireYes } from "../cli/ask.ts";
import { findNamed, findOptions } from "../cli/choose_session.ts";
import { command, jsonFlag, switchFlag, usageError } from "../cli/command.ts";
import { watched } from "../cli/watched.ts";
import { dryRunFlag } from "../edit/flags.ts";
import { undoLine } from "../edit/outcome.ts";
import { listFlags, refuseBesideSession, runListing } from "../listing/list_flags.ts";
import { removalLine } from "../listing/removal_line.ts";
import { printResult } from "../output/notify.ts";
import { counted } from "../output/numbers.ts";
import { plain, plainLine } from "../output/plain.ts";
import { printErr } from "../output/print.ts";
import { yellow } from "../output/style.ts";

/** The flags of which one must be there to choose sessions. `--all` and `--tool` alone would choose too many. */
const FILTERS = ["project", "here", "since", "until", "branch", "file", "limit"] as const;

export default command({
  args: "[SESSION...]",
  description:
    "Removes sessions with their side files: those that are named, or all that pass the filters of `list`, replaced\n" +
    "ones included. It shows them and asks. `pare undo` restores them, for 30 days, and their forks keep recall. It\n" +
    "leaves a session that is open, and one that lies in its agent's database.",
  examples: ["pare rm 1e0a84da", "pare rm --project shop --until 3mo --dry-run", "pare rm 1e0a84da --purge --dry-run"],
  flags: {
    ...listFlags,
    purge: switchFlag("Keep nothing, not even what forks recall from. This cannot be undone"),
    dryRun: dryRunFlag,
    yes: switchFlag("Do not ask", "y"),
    json: jsonFlag,
  },
  async run(flags, names): Promise<void> {
    const { purge, dryRun, json } = flags, options = await findOptions(flags), skip = !names.length;
    if (names.length) refuseBesideSession(flags, FILTERS);
    else if (!FILTERS.some((name) => flags[name])) {
      throw usageError("rm needs a SESSION, or a filter such as --project or --until");
    }
    const files: SessionFile[] = [];
    for (const name of names) files.push(await sessionNamed(name, options, purge));
    if (!names.length) {
      files.push(...(await runListing(flags, (list) => lsSessions({ ...list, sort: "activity" }))).entries.map(fileOf));
    }
    if (!files.length) {
      throw new PareError("session-not-found", "no session matches", "`pare list` takes the same filters.");
    }
    const run = (dryRun: boolean): Promise<RmRecord> =>
      watched(dryRun ? "checking" : "removing", (watch) => rm(files, { purge, dryRun, skip, ...watch }));
    if (!dryRun && !flags.yes) {
      const trial = await run(true);
      printErr(describe(trial));
      if (skip && !trial.removed.length) throw new PareError("rm-refused", "none of them can be removed now");
      requireYes(purge ? "Remove for good?" : "Remove, after a snapshot?", "removed");
    }
    const record = await run(dryRun);
    if ((record.text_left.length && !dryRun) || (skip && !record.removed.length)) Deno.exitCode = 1;
    printResult(record, json, () => [...describe(record), ...lastLines(record)]);
  },
});

/** A session that its agent has cleaned up can still be purged from the archive. */
async function sessionNamed(name: string, options: FindOptions, purge: boolean): Promise<SessionFile> {
  try {
    return await findNamed(name, options);
  } catch (error) {
    const isMissing = error instanceof PareError && (error.code === "session-not-found" || error.code === "file");
    const kept = purge && isMissing ? findKeptSession(name) : undefined;
    if (!kept) throw error;
    return kept;
  }
}

function describe(record: RmRecord): string[] {
  const { removed, skipped, purge, purged, purged_sources, lose_recall, text_left, dry_run } = record;
  const verb = dry_run ? "Would remove" : "Removed";
  const forks = lose_recall.map(({ session_id, path }) => `  ${plainLine(session_id ?? path)}`);
  const lose = dry_run ? "would lose" : forks.length === 1 ? "has lost" : "have lost";
  return [
    ...removed.length ? [`${verb} ${counted(removed.length, "session")}:`, ...removed.map(removalLine)] : [],
    ...skipped.map((cause) => yellow(`Left alone, as pare ${plainLine(cause)}`)),
    ...purged.length ? [`${verb} ${counted(purged.length, "copy", "copies")} that pare had kept.`] : [],
    ...purged_sources.map(({ id, session_id, path, only_copy }) => {
      const remark = only_copy ? ", of which there is no other copy" : "";
      return `  ${plainLine(`${id}: the earlier session ${session_id ?? path}${remark}`)}`;
    }),
    ...forks.length ? [yellow(`${counted(forks.length, "fork")} ${lose} recall:`), ...forks] : [],
    ...textLeftLines(text_left),
    ...purge ? ["The agent's prompt history and logs stay. `pare redact` masks a secret in those too."] : [],
  ];
}

function textLeftLines(left: RmRecord["text_left"]): string[] {
  const byHint = Map.groupBy(left, ({ hint }) => hint);
  const lines = [...byHint].flatMap(([hint, all]) => [...new Set(all.map(({ path }) => `  ${path}`)), hint].map(plain));
  return left.length ? [yellow("Text stays in files that pare does not remove:"), ...lines] : [];
}

function lastLines({ removed, dry_run }: RmRecord): string[] {
  if (dry_run) return ["", "Dry run: nothing was removed."];
  const [first, ...others] = removed;
  return first?.snapshot ? [undoLine(others.length ? null : first.snapshot)] : [];
}
