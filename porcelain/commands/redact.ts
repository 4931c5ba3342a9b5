import { redact, type RedactOptions, type RedactRecord } from "../../plumbing/redact/redact.ts";
import type { Suspect } from "../../plumbing/redact/scan_secrets.ts";
import type { FileRecord } from "../../plumbing/redact/search_files.ts";
import { listMessages } from "../../plumbing/write/fork_record.ts";
import { ask, cancelledError, requireYes } from "../cli/ask.ts";
import { command, jsonFlag, listFlag, switchFlag } from "../cli/command.ts";
import { currentSettings } from "../cli/current_settings.ts";
import { readSecrets } from "../cli/read_secrets.ts";
import { printResult } from "../output/notify.ts";
import { counted } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { print, printErr, printJson, printLines } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { bold, dim } from "../output/style.ts";

const MOST_PLACES = 5;

export default command({
  args: "",
  noArguments:
    "redact takes only the flags in its --help. It asks for the secret, since your shell would keep an argument",
  description:
    "Masks a key or password in every agent's sessions, side files and prompt histories, and in pare's snapshots and\n" +
    "archive. It reads one secret a line from stdin or a hidden prompt, shows where they are, and asks. The edit is in\n" +
    "place and keeps no copy. Exits 1 if it had to leave a place as it is, such as an agent's database.",
  examples: ["pare redact", "printenv OLD_API_KEY | pare redact --yes", "pare redact --scan --dry-run"],
  flags: {
    scan: switchFlag("Offer what looks like a secret, instead of reading any"),
    also: listFlag("PATH", "Mask in this file or folder too"),
    yes: switchFlag("Do not ask; required without a terminal. With --scan, mask only what is surely a secret", "y"),
    dryRun: switchFlag("Show the places, and write nothing", "n"),
    json: jsonFlag,
  },
  async run({ scan, also, yes, dryRun, json }): Promise<void> {
    const options = { settings: await currentSettings(), also };
    if (scan) return await redactSuspects(options, { yes, dryRun, json });
    const secrets = readSecrets();
    if (!yes && !dryRun) {
      const preview = await run(secrets, { ...options, dryRun: true });
      if (!preview.files.some(({ masked }) => masked)) return report({ ...preview, dry_run: false }, json);
      printErr([...redactSummary(preview), ""]);
      requireYes("Mask them? This cannot be undone.");
    }
    report(await run(secrets, { ...options, dryRun }), json);
  },
});

function run(secrets: readonly string[], options: RedactOptions): Promise<RedactRecord> {
  return withProgress("searching", (onProgress) => redact(secrets, { ...options, onProgress }));
}

function report(record: RedactRecord, json: boolean): void {
  printResult(record, json, () => resultLines(record));
  if (!record.clean) Deno.exitCode = 1;
}

async function redactSuspects(
  options: RedactOptions,
  { yes, dryRun, json }: { yes: boolean; dryRun: boolean; json: boolean },
): Promise<void> {
  const suspects = await scanned(options);
  if (dryRun || !suspects.length) return printSuspects(suspects, json);
  const taken = suspects.filter((suspect, number) => {
    printErr(suspectLines(suspect, number));
    return yes ? suspect.sure : ask("Mask it? This cannot be undone.");
  });
  if (!taken.length && !yes) throw cancelledError();
  const guesses = yes ? suspects.filter(({ sure }) => !sure) : [];
  const record = taken.length ? await run(taken.map(({ secret }) => secret), options) : undefined;
  if (json) printJson({ files: [], ...record, suspects: guesses.map(withoutSecret) });
  else printLines([...record ? resultLines(record) : [], ...guessesLeft(guesses.length)]);
  if (record?.clean === false) Deno.exitCode = 1;
}

async function scanned(options: RedactOptions): Promise<Suspect[]> {
  const { scanSecrets } = await import("../../plumbing/redact/scan_secrets.ts"), unread = new Map<string, string>();
  const onUnread = unread.set.bind(unread);
  const suspects = await withProgress("scanning", (onProgress) => scanSecrets({ ...options, onProgress, onUnread }));
  for (const [path, problem] of unread) printErr([plainLine(`Not scanned: ${path}: ${problem}`)]);
  if (unread.size) Deno.exitCode = 1;
  return suspects;
}

function suspectLines({ description, sure, context, files }: Suspect, number: number): string[] {
  const more = files.length > MOST_PLACES ? [`  and ${files.length - MOST_PLACES} more files`] : [];
  const heading = bold(`${number + 1}. ${sure ? "" : "perhaps "}${plainLine(description)}`);
  return [heading, `  … ${plainLine(context)} …`, ...placeLines(files.slice(0, MOST_PLACES)), ...more];
}

function printSuspects(suspects: readonly Suspect[], json: boolean): void {
  if (json) printJson({ suspects: suspects.map(withoutSecret) });
  else if (suspects.length) printLines(suspects.flatMap(suspectLines));
  else print("Nothing looks like a secret.");
}

function withoutSecret({ secret: _secret, ...rest }: Suspect): Omit<Suspect, "secret"> {
  return rest;
}

function guessesLeft(count: number): string[] {
  if (!count) return [];
  return [`Left ${counted(count, "guess", "guesses")} unmasked. \`pare redact --scan\` without --yes asks about each.`];
}

function countOf(files: readonly FileRecord[]): number {
  return files.flatMap(({ found }) => found).reduce((sum, { count }) => sum + count, 0);
}

/** One line for each file, with the messages that hold a secret. */
function placeLines(files: readonly FileRecord[]): string[] {
  return files.map((file) => {
    const indices = [...new Set(file.found.flatMap(({ indices }) => indices))].sort((a, b) => a - b);
    const count = counted(countOf([file]), "place");
    return `  ${plainLine(file.path)}  ${dim(indices.length ? `${count}: ${listMessages(indices)}` : count)}`;
  });
}

/** What was masked, or would be, and what was not. */
function redactSummary({ files, files_searched, dry_run }: RedactRecord): string[] {
  const masked = files.filter(({ masked }) => masked), left = files.filter(({ problem }) => problem);
  const thinking = masked.reduce((sum, { thinking_removed }) => sum + thinking_removed, 0), lines: string[] = [];
  if (!files.length) lines.push(`Not found in ${counted(files_searched, "file")}.`);
  if (masked.length) {
    const amount = `${counted(countOf(masked), "place")} in ${counted(masked.length, "file")}`;
    lines.push(`${dry_run ? "Would mask" : "Masked"} ${amount}:`, ...placeLines(masked));
  }
  if (thinking) {
    const what = `the thinking of ${counted(thinking, "later message")}`;
    lines.push(`${dry_run ? "Would remove" : "Removed"} ${what}, which the API would refuse after the change.`);
  }
  if (left.length) lines.push(dry_run ? "Cannot be cleaned:" : "Not clean:");
  for (const { path, problem } of left) lines.push(`  ${plainLine(path)}: ${plainLine(problem!)}`);
  return lines;
}

function resultLines(record: RedactRecord): string[] {
  const advice = "Revoke the secret all the same: what a session held was sent to the model's provider.";
  return [...redactSummary(record), ...record.files.length ? [advice] : []];
}
