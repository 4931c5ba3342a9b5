import { redact, type RedactOptions, type RedactRecord } from "../../plumbing/redact/redact.ts";
import type { Suspect } from "../../plumbing/redact/scan_secrets.ts";
import { ask, cancelledError, requireYes } from "../cli/ask.ts";
import { command, jsonFlag, listFlag, switchFlag } from "../cli/command.ts";
import { currentSettings } from "../cli/current_settings.ts";
import { readSecrets } from "../cli/read_secrets.ts";
import { plainLine } from "../output/plain.ts";
import { print, printJson, printLines, writeErr } from "../output/print.ts";
import { Progress } from "../output/progress.ts";
import { placeLines, redactSummary } from "../output/redact_summary.ts";
import { bold } from "../output/style.ts";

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
    yes: switchFlag("Do not ask; required without a terminal", "y"),
    dryRun: switchFlag("Show the places, and write nothing", "n"),
    json: jsonFlag,
  },
  async run({ scan, also, yes, dryRun, json }): Promise<void> {
    const options = { settings: await currentSettings(), also }, asks = !yes && !dryRun;
    const suspects = scan ? await scanned(options) : undefined;
    if (suspects && (dryRun || !suspects.length)) return printSuspects(suspects, json);
    const secrets = suspects ? chosen(suspects, asks) : readSecrets();
    if (asks && !suspects) {
      const preview = await run(secrets, { ...options, dryRun: true });
      if (!preview.files.some(({ masked }) => masked)) return report({ ...preview, dry_run: false }, json);
      writeErr(`${redactSummary(preview, { brief: true }).join("\n")}\n\n`);
      requireYes("Mask them? This cannot be undone.");
    }
    report(await run(secrets, { ...options, dryRun }), json);
  },
});

async function run(secrets: readonly string[], options: RedactOptions): Promise<RedactRecord> {
  using progress = new Progress("searching");
  return await redact(secrets, { ...options, onProgress: progress.show });
}

async function scanned(options: RedactOptions): Promise<Suspect[]> {
  const { scanSecrets } = await import("../../plumbing/redact/scan_secrets.ts");
  using progress = new Progress("scanning");
  return await scanSecrets({ ...options, onProgress: progress.show });
}

function report(record: RedactRecord, json: boolean): void {
  if (json) printJson(record);
  else printLines(redactSummary(record));
  if (!record.clean) Deno.exitCode = 1;
}

function suspectLines({ description, files }: Suspect, number: number): string[] {
  const more = files.length > MOST_PLACES ? [`  and ${files.length - MOST_PLACES} more files`] : [];
  return [bold(`${number + 1}. ${plainLine(description)}`), ...placeLines(files.slice(0, MOST_PLACES)), ...more];
}

function printSuspects(suspects: readonly Suspect[], json: boolean): void {
  if (json) printJson({ suspects: suspects.map(({ description, files }) => ({ description, files })) });
  else if (suspects.length) printLines(suspects.flatMap(suspectLines));
  else print("Nothing looks like a secret.");
}

function chosen(suspects: readonly Suspect[], asks: boolean): string[] {
  const taken = suspects.filter((suspect, number) => {
    writeErr(`${suspectLines(suspect, number).join("\n")}\n`);
    return !asks || ask("Mask it? This cannot be undone.");
  });
  if (!taken.length) throw cancelledError();
  return taken.map(({ secret }) => secret);
}
