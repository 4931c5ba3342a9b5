import { shellWord } from "../../plumbing/agents/shell_command.ts";
import type { SourceOptions } from "../../plumbing/archive/find_sources.ts";
import { fileError, PareError } from "../../plumbing/errors.ts";
import type { Part } from "../../plumbing/model/block.ts";
import type { RangeReference } from "../../plumbing/model/reference.ts";
import { findFolded, findInRanges, type FindRecord } from "../../plumbing/recall/find_folded.ts";
import { matchingParts } from "../../plumbing/recall/matching_lines.ts";
import { readReference, type RecalledBlock } from "../../plumbing/recall/recall.ts";
import { type RangeRecord, recallReference, type StepRecord } from "../../plumbing/recall/recall_reference.ts";
import type { RecalledFile } from "../../plumbing/recall/step_files.ts";
import { ageOf, folderEntries, join, statOf } from "../../plumbing/storage/paths.ts";
import { chooseSession, findOptions, loadChosen, sessionFlags } from "../cli/choose_session.ts";
import { command, jsonFlag, textFlag, usageError } from "../cli/command.ts";
import { warn } from "../output/notify.ts";
import { counted } from "../output/numbers.ts";
import { plain, plainLine } from "../output/plain.ts";
import { print, printJson } from "../output/print.ts";
import { bold, dim } from "../output/style.ts";

export default command({
  args: "[REF...]",
  description:
    "Prints what a trim folded or stubbed. A reference from a log, such as 479358:812kqz, gives one step whole, and a\n" +
    "range gives its stretch as a fuller log. --find searches all the steps, prompts and answers that have left the\n" +
    "session's context, through every earlier trim and compaction. With a reference, it prints only the parts that\n" +
    "match. What was dropped is never shown.",
  examples: [
    "pare recall 479358:812kqz",
    "pare recall 479358:83-302",
    'pare recall --find "migration failed"',
    "pare recall 479358:812kqz --find timeout",
  ],
  flags: { find: textFlag("WORDS", "Search for these words, in any case"), json: jsonFlag, ...sessionFlags },
  async run(flags, args): Promise<void> {
    // Words that follow --find without quotes are words too.
    const { find } = flags, refs = find === undefined ? args : args.filter(isReference);
    const words = find === undefined ? undefined : [find, ...args.filter((word) => !isReference(word))].join(" ");
    if (!refs.length && words === undefined) {
      throw usageError("recall needs REF or --find", "See `pare recall --help`.");
    }
    if (words?.trim() === "") throw usageError("--find needs words");
    const found = await findOptions(flags);
    if (!refs.length) {
      const session = await loadChosen(flags, undefined, { quiet: true });
      const record = await findFolded(session, words!, found);
      record.warnings.forEach(warn);
      return flags.json ? printJson(record.matches) : printMatches(record);
    }
    const options: SourceOptions = {
      ...found,
      holder: flags.session === undefined ? undefined : await chooseSession(flags, undefined),
    };
    const searched = words === undefined ? [] : refs.filter(isRange), records: (StepRecord | RangeRecord)[] = [];
    const ranges = searched.map((ref) => readReference(ref) as RangeReference);
    const matches = ranges.length ? await findInRanges(ranges, words!, options) : undefined;
    for (const ref of refs) {
      if (!searched.includes(ref)) records.push(narrowed(await recallReference(ref, options), words));
    }
    for (const record of records) if ("warnings" in record) record.warnings.forEach(warn);
    matches?.warnings.forEach(warn);
    if (flags.json) return printJson([...matches?.matches ?? [], ...records]);
    records.forEach(printRecord);
    if (matches) printMatches(matches);
  },
});

function isReference(word: string): boolean {
  return /^\W*\d{6}:\S|^\d+[a-z]{3}$/.test(word);
}

function isRange(ref: string): boolean {
  return ref.includes(":") && "from" in readReference(ref);
}

/** A record with only the parts that have the words. A short call stays whole, to say what the result is of. */
function narrowed(record: StepRecord | RangeRecord, words: string | undefined): StepRecord | RangeRecord {
  if (words === undefined || "text" in record) return record;
  const parts = (text: string): string => matchingParts(text, words) || "[no line matches]";
  const blocks = record.blocks.filter(({ image }) => !image)
    .map((block) => block.kind === "call" && block.text.length < 300 ? block : { ...block, text: parts(block.text) });
  return { ...record, blocks };
}

function printRecord(record: StepRecord | RangeRecord): void {
  const heading = (what: string): string => bold(`--- ${plainLine(`${record.ref}: ${what}`)} ---`);
  if ("text" in record) return print(heading("log"), plain(record.text));
  for (const block of record.blocks) {
    // An agent looks at an image by reading a file.
    print(heading(headingOf(block)), block.image ? `Saved to ${saveImage(block.image)}` : plain(block.text));
  }
  for (const file of record.files ?? []) print(dim(`--- ${plainLine(whereIs(file))} ---`));
  if (record.others.length) print(dim(`--- Earlier steps with that name: ${record.others.join(" ")} ---`));
}

function whereIs({ kind, path }: RecalledFile): string {
  const what = kind === "output" ? "The whole output" : "The subagent's transcript";
  if (path === null) return `${what} is gone`;
  return kind === "output" ? `${what} is in ${path}` : `${what}: pare read ${shellWord(path)}`;
}

function headingOf({ kind, tool, failed }: RecalledBlock): string {
  return kind === "call" ? `${tool} call` : failed ? `${kind} (failed)` : kind;
}

function printMatches({ matches, total, searched }: FindRecord): void {
  if (!searched) return print("This session has folded nothing.");
  if (!total) return print(`None of ${counted(searched, "folded item")} has those words.`);
  for (const { ref, kind, subject, failed, lines } of matches) {
    print(`${bold(ref)} ${plainLine(subject ?? kind)}${failed ? " (failed)" : ""}`);
    for (const { kind, line, text } of lines) {
      print(`  ${dim(`${kind === "call" ? "input " : ""}${line}:`)} ${plainLine(text)}`);
    }
  }
  const shown = matches.length < total ? `The best ${matches.length} of ${total} matches. ` : "";
  print(dim(`${shown}\`pare recall REF\` prints one whole, and with --find only its matching parts.`));
}

const KEPT_MS = 60 * 60 * 1000;

/**
 * Writes an image where an agent can read it, and gives the path. That is in the temporary folder, the one place that
 * agents' sandboxes let a command write. The same image gets the same name, and old ones are removed.
 */
function saveImage({ mediaType, base64 }: NonNullable<Part["image"]>): string {
  const folder = privateFolder(), bytes = Uint8Array.fromBase64(base64.replace(/[^\w+/]/g, ""));
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256").update(bytes).digest("hex");
  const path = join(folder, `${hash.slice(0, 16)}.${/\/(\w{1,5})$/.exec(mediaType)?.[1] ?? "bin"}`);
  try {
    for (const { name } of folderEntries(folder)) {
      const old = join(folder, name);
      if (ageOf(old) > KEPT_MS) Deno.removeSync(old);
    }
    Deno.writeFileSync(path, bytes, { mode: 0o600 });
  } catch (error) {
    throw fileError("write", path, error);
  }
  return path;
}

function privateFolder(): string {
  const user = Deno.uid();
  const folder = join(process.getBuiltinModule("node:os").tmpdir(), `pare-recall-${user ?? "images"}`);
  try {
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw fileError("write", folder, error);
  }
  const info = statOf(folder);
  if (info?.isDirectory && info.uid === user) return folder;
  const hint = "Set TMPDIR to a folder of your own.";
  throw new PareError("file", `cannot write ${folder}: it belongs to someone else`, hint);
}
