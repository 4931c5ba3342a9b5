// How a log is written, and read back. Forks hold logs for good, so whatever was once written must stay readable.
import { defused, LOG_OPENING, unwrapNote } from "../model/note.ts";
import type { Action, ActionKind, ActionLine, LogEntry, LogLine } from "./entry.ts";

const VERBS: Record<ActionKind, string> = {
  read: "read ",
  search: "search ",
  edit: "edit ",
  run: "$ ",
  report: "subagent ",
  answer: "answered",
  other: "",
};
const ARROW = " → ";
const BAR = " | ";
const FAILED = " (failed)";
const [QUOTE, QUOTE_START, QUOTE_END] = ["> ", ">>>", "<<<"];
/** A log with fewer shows how to recall by its own call alone. */
const MANY_REFERENCES = 8;
const FIND_HINT = " `pare recall --find WORDS` searches all that was folded.";

/** Whether a log can hold these words of the assistant's unchanged. */
export function isQuotable(text: string): boolean {
  return defused(text) === text && !text.includes(QUOTE_END) && text.isWellFormed();
}

/** A log's text, without the tag around it. One log of a session `teaches` how to search them all. */
export function writeLog(lines: readonly LogLine[], teaches = false): string {
  const references = lines.filter(showsReference).map(({ reference }) => reference);
  const example = teaches || references.length >= MANY_REFERENCES ? references[0] : undefined;
  const writer = new LogWriter(lines, example?.split(":")[0]);
  for (const line of lines) writer.add(line);
  return defused([headingOf(lines, example) + (teaches ? FIND_HINT : ""), ...writer.finish()].join("\n"))
    .toWellFormed();
}

function headingOf(lines: readonly LogLine[], example: string | undefined): string {
  const count = (some: typeof lines): number => Math.round(some.reduce((sum, { steps }) => sum + steps, 0));
  const steps = count(lines), unlisted = lines.filter((line) => line.kind === "unlisted" && !line.silent);
  return [
    `${LOG_OPENING}${steps} ${steps === 1 ? "step" : "steps"} into this log.`,
    steps > 0 && `${steps === 1 ? "It" : "They"} did run.`,
    unlisted.length > 0 && `Not listed: ${count(unlisted)}. This call prints more.`,
    example && `\`pare recall ${example}\` prints one whole.`,
  ].filter(Boolean).join(" ");
}

/** A file that was only read or changed is named among others, and needs no line of its own. */
function isNameOnly({ kind, excerpt, failed }: ActionLine): boolean {
  return (kind === "read" || kind === "search" || kind === "edit") && !excerpt.length && !failed;
}

function showsReference(line: LogLine): line is ActionLine {
  return "excerpt" in line && line.reference !== undefined && !isNameOnly(line);
}

function hasPaths(kind: LogEntry["kind"]): boolean {
  return kind === "read" || kind === "edit";
}

function baseName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

class LogWriter {
  readonly #written: string[] = [];
  /** The names that wait to share a line, by kind. */
  readonly #names = new Map<ActionKind, Set<string>>();
  /** The paths that have been written in full. */
  readonly #told = new Set<string>();
  readonly #pathsByName: Map<string, string[]>;
  #tag?: string;

  /** `tag` is the one that the heading has told. */
  constructor(lines: readonly LogLine[], tag: string | undefined) {
    this.#tag = tag;
    const paths = lines.flatMap((line) => "subject" in line && hasPaths(line.kind) ? line.subject.split(", ") : []);
    this.#pathsByName = Map.groupBy(new Set(paths), baseName);
  }

  add(line: LogLine): void {
    if (line.kind === "unlisted") return;
    if (line.kind !== "narration" && isNameOnly(line)) return this.#addNames(line);
    this.#writeNames();
    if (line.kind === "narration") this.#written.push(quoted(line.text));
    else this.#addAction(line);
  }

  finish(): string[] {
    this.#writeNames();
    return this.#written;
  }

  #addNames({ kind, subject }: ActionLine): void {
    for (const name of subject.split(", ")) {
      if (kind === "read" && this.#told.has(name)) continue;
      this.#names.set(kind, (this.#names.get(kind) ?? new Set<string>()).add(name));
    }
  }

  #writeNames(): void {
    for (const [kind, names] of this.#names) this.#written.push(this.#head(kind, [...names].join(", ")));
    this.#names.clear();
  }

  #addAction({ kind, subject, reference = "", failed, tally, excerpt }: ActionLine): void {
    const [tag, own] = reference.split(":");
    // A reference has its tag only where that changes.
    const shown = tag === this.#tag ? own : reference;
    if (own) this.#tag = tag;
    const head = [shown, this.#head(kind, subject), tally].filter(Boolean).join(" ") + (failed ? FAILED : "");
    const pieces = excerpt.map((piece) => piece.replaceAll(BAR, "|"));
    this.#written.push(pieces.length ? head + ARROW + pieces.join(BAR) : head);
  }

  #head(kind: ActionKind, subject: string): string {
    const named = hasPaths(kind) ? subject.split(", ").map((path) => this.#shortPath(path)).join(", ") : subject;
    return VERBS[kind] + named.replaceAll("→", "->");
  }

  /** A path is written in full once, and after that as its shortest end that no other path of the log has. */
  #shortPath(path: string): string {
    const name = baseName(path), others = this.#pathsByName.get(name)!.filter((other) => other !== path);
    const isTold = this.#told.has(path);
    this.#told.add(path);
    // A file of the top folder must not be taken for a namesake.
    if (name === path && others.length) return `./${path}`;
    if (!isTold || !name) return path;
    if (!others.length) return name;
    const end = `/${path.split("/").slice(-2).join("/")}`;
    return path.endsWith(end) && !others.some((other) => other.endsWith(end)) ? `…${end}` : path;
  }
}

function quoted(text: string): string {
  if (!text.includes("\n")) return QUOTE + text;
  return [QUOTE_START, text.replaceAll(QUOTE_END, "‹‹‹"), QUOTE_END].join("\n");
}

/** The entries of a log, given with its tag. Their content is what the log has of it. */
export function readLog(note: string): LogEntry[] {
  const [heading, ...lines] = unwrapNote(note).split("\n");
  const entries: LogEntry[] = [], paths = new Map<string, string>();
  let tag = /pare recall (\d{6}):/.exec(heading)?.[1];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at];
    if (line === QUOTE_START) {
      const found = lines.indexOf(QUOTE_END, at), end = found < 0 ? lines.length : found;
      entries.push({ kind: "narration", text: lines.slice(at + 1, end).join("\n"), steps: 0 });
      at = end;
    } else if (line.startsWith(QUOTE)) entries.push({ kind: "narration", text: line.slice(QUOTE.length), steps: 0 });
    else if (line) {
      const newTag = /^(\d{6}):\d+[a-z]{3} /.exec(line)?.[1];
      tag = newTag ?? tag;
      entries.push(readAction(newTag ? line.slice(newTag.length + 1) : line, tag, paths));
    }
  }
  return withCounts(entries, heading);
}

function readAction(line: string, tag: string | undefined, paths: Map<string, string>): Action {
  const own = /^\d+[a-z]{3}(?= )/.exec(line)?.[0], rest = own ? line.slice(own.length + 1) : line;
  const [head] = rest.split(ARROW, 1), excerpt = rest.slice(head.length + ARROW.length);
  const kind = (Object.keys(VERBS) as ActionKind[]).find((kind) => head.startsWith(VERBS[kind]))!;
  const failed = head.endsWith(FAILED), named = head.slice(VERBS[kind].length, failed ? -FAILED.length : undefined);
  const tally = kind === "edit" ? / (\+\d+(?: -\d+)?|-\d+)$/.exec(named)?.[1] : undefined;
  const short = tally ? named.slice(0, -tally.length - 1) : named;
  const subject = hasPaths(kind) ? short.split(", ").map((name) => fullPath(name, paths)).join(", ") : short;
  const content = { lines: excerpt ? excerpt.split(BAR) : [], tally, partial: true };
  return { kind, subject, reference: own && tag && `${tag}:${own}`, failed, steps: 1, content: () => content };
}

function fullPath(name: string, paths: Map<string, string>): string {
  const base = baseName(name);
  if (name === `./${base}`) return base;
  if (base === name || name.startsWith("…/")) return paths.get(name) ?? name;
  paths.set(base, name).set(`…/${name.split("/").slice(-2).join("/")}`, name);
  return name;
}

/** Only the heading knows the number of steps. Those without a line of their own are shared among the lines of names. */
function withCounts(entries: readonly LogEntry[], heading: string): LogEntry[] {
  const total = Number(/\d+/.exec(heading)?.[0] ?? 0), unlisted = /Not listed: (\d+)/.exec(heading)?.[1];
  const actions = entries.filter((entry): entry is Action => "subject" in entry && entry.kind !== "answer");
  const merged = actions.filter(({ reference }) => !reference), sharing = new Set(merged.length ? merged : actions);
  const spare = total - Number(unlisted ?? 0) - actions.length;
  const counted = entries.map((entry): LogEntry => {
    if (entry.kind === "answer") return { ...entry, steps: 0 };
    return "subject" in entry && sharing.has(entry) ? { ...entry, steps: 1 + spare / sharing.size } : entry;
  });
  const missing = Number(unlisted ?? 0) + (sharing.size ? 0 : spare);
  return unlisted || missing ? [{ kind: "unlisted", steps: missing, silent: !unlisted }, ...counted] : counted;
}
