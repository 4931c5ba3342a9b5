import { findKeptSession, rm, type RmRecord } from "../../plumbing/archive/rm.ts";
import { PareError } from "../../plumbing/errors.ts";
import { type FindOptions, findSession } from "../../plumbing/find/find_session.ts";
import type { SessionFile } from "../../plumbing/model/session.ts";
import { requireYes } from "../cli/ask.ts";
import { command, jsonFlag, switchFlag } from "../cli/command.ts";
import { findOptions, toolFlag } from "../cli/open_session.ts";
import { watched } from "../cli/watched.ts";
import { dryRunFlag } from "../edit/flags.ts";
import { removalLine } from "../listing/removal_line.ts";
import { counted } from "../output/numbers.ts";
import { plain, plainLine } from "../output/plain.ts";
import { print, printJson, writeErr } from "../output/print.ts";
import { yellow } from "../output/style.ts";

export default command({
  args: "SESSION...",
  description:
    "Removes sessions with their side files, after a snapshot that `rollback` restores for 30 days. Their\n" +
    "forks keep recall. It refuses a session that is open, and one that lies in its agent's database.",
  examples: ["pare rm 1e0a84da", "pare rm 1e0a84da 7c41f2b0 --yes", "pare rm 1e0a84da --purge --dry-run"],
  flags: {
    purge: switchFlag("Keep nothing, not even what forks recall from. This cannot be undone"),
    dryRun: dryRunFlag,
    yes: switchFlag("Do not ask", "y"),
    json: jsonFlag,
    tool: toolFlag,
  },
  async run(flags, names): Promise<void> {
    const { purge, dryRun, json } = flags, options = await findOptions(flags), files: SessionFile[] = [];
    for (const name of names) files.push(await sessionNamed(name, options, purge));
    const run = (dryRun: boolean): Promise<RmRecord> => {
      const activity = dryRun ? "checking" : "removing";
      return watched(activity, (watch) => rm(files, { settings: options.settings, purge, dryRun, ...watch }));
    };
    if (!dryRun && !flags.yes) {
      writeErr(`${describe(await run(true)).join("\n")}\n`);
      requireYes(purge ? "Remove for good?" : "Remove, after a snapshot?", "removed");
    }
    const record = await run(dryRun);
    if (record.text_left.length && !dryRun) Deno.exitCode = 1;
    if (json) return printJson(record);
    print(...describe(record), ...dryRun ? ["", "Dry run: nothing was removed."] : undoLines(record));
  },
});

/** A session that its agent has cleaned up can still be purged from the archive. */
async function sessionNamed(name: string, options: FindOptions, purge: boolean): Promise<SessionFile> {
  try {
    return await findSession(name, options);
  } catch (error) {
    const isMissing = error instanceof PareError && (error.code === "session-not-found" || error.code === "file");
    const kept = purge && isMissing ? findKeptSession(name) : undefined;
    if (!kept) throw error;
    return kept;
  }
}

function describe({ removed, purged, purged_sources, lose_recall, text_left, dry_run }: RmRecord): string[] {
  const verb = dry_run ? "Would remove" : "Removed";
  const forks = lose_recall.map(({ session_id, path }) => `  ${plainLine(session_id ?? path)}`);
  const lose = dry_run ? "would lose" : forks.length === 1 ? "has lost" : "have lost";
  return [
    ...removed.length ? [`${verb} ${counted(removed.length, "session")}:`, ...removed.map(removalLine)] : [],
    ...purged.length ? [`${verb} ${counted(purged.length, "copy", "copies")} that pare had kept.`] : [],
    ...purged_sources.map(({ id, session_id, path, only_copy }) =>
      plainLine(
        `  ${id}: the earlier session ${session_id ?? path}${only_copy ? ", of which there is no other copy" : ""}`,
      )
    ),
    ...forks.length ? [yellow(`${counted(forks.length, "fork")} ${lose} recall:`), ...forks] : [],
    ...textLeftLines(text_left),
  ];
}

function textLeftLines(left: RmRecord["text_left"]): string[] {
  const byHint = Map.groupBy(left, ({ hint }) => hint);
  const lines = [...byHint].flatMap(([hint, all]) => [...new Set(all.map(({ path }) => `  ${path}`)), hint].map(plain));
  return left.length ? [yellow("Text stays in the agent's own databases, which pare never writes:"), ...lines] : [];
}

function undoLines({ removed }: RmRecord): string[] {
  return removed.flatMap(({ snapshot }) => snapshot ? `Undo with: pare rollback ${snapshot}` : []);
}
