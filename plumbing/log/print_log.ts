// Forks hold logs for good, so `parse_log.ts` must go on reading whatever was once printed here.
import { defused, LOG_OPENING } from "../model/note.ts";
import { type ActionKind, type ActionLine, isLookup, type LogEntry, type LogLine, type Outcome } from "./entry.ts";

export const VERBS: Record<ActionKind, string> = {
  read: "read ",
  search: "search ",
  list: "list ",
  diff: "diff ",
  edit: "edit ",
  run: "$ ",
  report: "subagent ",
  prompt: "the user said: ",
  answer: "you answered: ",
  other: "",
};
/** The first two are printed only for a check or a milestone. Any other line without a mark claims no success. */
export const MARKS: Record<Outcome, string> = {
  succeeded: "exit 0",
  unknown: "exit unknown",
  failed: "failed",
  unanswered: "no result",
  stopped: "stopped",
  background: "in background",
};
export const MARK: RegExp = new RegExp(` \\((${Object.values(MARKS).join("|")})((?:: [^()]+)?)\\)$`);
export const ARROW = " → ";
/** Stands between the lines of an excerpt, which did not follow one another. */
export const GAP = " … ";
/** Stands before each line of a result that is whole. */
export const INDENT = "  ";
export const NO_OUTPUT = "(no output)";
export const STATE_HEADING = "STATE AT THIS POINT";
export const [QUOTE, QUOTE_START, QUOTE_END] = ["> ", ">>>", "<<<"];

/** Whether a log can hold these words of the assistant's unchanged. */
export function isQuotable(text: string): boolean {
  return defused(text) === text && !text.includes(QUOTE_END) && text.isWellFormed();
}

/** A log's text, without the tag around it. One log of a session `teaches` what they all are, and how to recall. */
export function printLog(lines: readonly LogLine[], teaches = false): string {
  const referring = lines.filter((line): line is ActionLine => "reference" in line && line.reference !== undefined);
  const first = referring.find((line) => !isNameOnly(line)) ?? referring[0];
  const example = teaches ? first?.reference : undefined, printer = new LinePrinter(lines, example?.split(":")[0]);
  // The only step of a log has its reference, even if it is only named.
  for (const line of lines) printer.add(line, line === first && referring.length === 1);
  const heading = [headingOf(lines), ...teaches ? lessonOf(example) : []].join(" ");
  return defused([heading, ...printer.finish()].join("\n")).toWellFormed();
}

function headingOf(lines: readonly LogLine[]): string {
  let steps = 0, unlisted = 0, speeches = 0;
  for (const line of lines) {
    steps += line.steps;
    if (line.kind !== "unlisted") continue;
    unlisted += line.silent ? 0 : line.steps;
    speeches += line.speeches ?? 0;
  }
  const said = speeches ? ` and ${counted(speeches, "prompt or answer", "prompts and answers")}` : "";
  const rest = unlisted >= 0.5 ? ` Not listed: ${Math.round(unlisted)}.` : "";
  const offer = rest || said ? " This call prints more." : "";
  return `${LOG_OPENING}${counted(Math.round(steps), "step", "steps")}${said}.${rest}${offer}`;
}

function counted(count: number, one: string, many: string): string {
  return `${count} ${count === 1 ? one : many}`;
}

function lessonOf(example: string | undefined): string[] {
  return [
    "These logs stand for steps that you took.",
    ...example ? [`\`pare recall ${example}\` prints one whole.`] : [],
    "`pare recall --find WORDS` searches all that was folded.",
  ];
}

function markOf({ outcome, role, task }: ActionLine): string {
  if (!role && (outcome === "succeeded" || outcome === "unknown")) return "";
  return ` (${MARKS[outcome]}${task ? `: ${task}` : ""})`;
}

/** A file that was only read or changed is named among others, and needs no line of its own. */
function isNameOnly(line: ActionLine): boolean {
  return (isLookup(line.kind) || line.kind === "edit") && !line.excerpt.length && !line.isWhole && !markOf(line);
}

export function hasPaths(kind: LogEntry["kind"]): boolean {
  return kind === "read" || kind === "edit";
}

export function baseName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

function resultText({ excerpt, isWhole }: ActionLine): string {
  if (!isWhole) return excerpt.length ? ARROW + excerpt.join(GAP) : "";
  if (excerpt.length < 2) return ARROW + (excerpt[0]?.trim() ?? NO_OUTPUT);
  return excerpt.map((line) => `\n${INDENT}${line}`).join("");
}

class LinePrinter {
  readonly #printed: string[] = [];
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

  add(line: LogLine, showsReference: boolean): void {
    if (line.kind === "unlisted") return;
    if (line.kind !== "narration" && isNameOnly(line) && !showsReference) return this.#addNames(line);
    this.#printNames();
    if (line.kind === "narration") this.#printed.push(quoted(line.text));
    else this.#addAction(line);
  }

  finish(): string[] {
    this.#printNames();
    return this.#printed;
  }

  #addNames({ kind, subject }: ActionLine): void {
    for (const name of subject.split(", ")) {
      if (kind === "read" && this.#told.has(name)) continue;
      this.#names.set(kind, (this.#names.get(kind) ?? new Set<string>()).add(name));
    }
  }

  #printNames(): void {
    for (const [kind, names] of this.#names) this.#printed.push(this.#head(kind, [...names].join(", ")));
    this.#names.clear();
  }

  #addAction(line: ActionLine): void {
    const { kind, subject, reference = "", tally } = line, [tag, own] = reference.split(":");
    // A reference has its tag only where that changes.
    const shown = tag === this.#tag ? own : reference;
    if (own) this.#tag = tag;
    const head = [shown, this.#head(kind, subject), tally].filter(Boolean).join(" ");
    this.#printed.push(head + markOf(line) + resultText(line));
  }

  #head(kind: ActionKind, subject: string): string {
    const named = hasPaths(kind) ? subject.split(", ").map((path) => this.#shortPath(path)).join(", ") : subject;
    // A subject must pass for neither a result nor a mark.
    return VERBS[kind] + named.replaceAll("→", "->").replace(MARK, " [$1$2]");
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
