import { unwrapNote } from "../model/note.ts";
import { isCheck, MILESTONE } from "./command/role_of.ts";
import { simpleCommands } from "./command/simple_commands.ts";
import {
  type Action,
  type ActionKind,
  type CommandRole,
  type Content,
  isSpeech,
  type LogEntry,
  noContent,
  type Outcome,
} from "./entry.ts";
import {
  ARROW,
  baseName,
  GAP,
  hasPaths,
  INDENT,
  MARK,
  MARKS,
  NO_OUTPUT,
  QUOTE,
  QUOTE_END,
  QUOTE_START,
  STATE_HEADING,
  VERBS,
} from "./print_log.ts";

const KINDS = Object.keys(VERBS) as ActionKind[];
const OUTCOMES = Object.keys(MARKS) as Outcome[];
const REFERENCE = /^(?:(\d{6}):)?(\d+[a-z]{3}) /;
const TALLY = / (\+\d+(?: -\d+)?|-\d+)$/;
/** Version 1 joined an excerpt by bars, and made these claims without the session showing them. */
const VERSION_1 = { heading: / into this log\./, gap: " | ", claims: ["no errors", "no output", "(still running)"] };

/** The entries of a log, given with its tag. Their content is what the log has of it. */
export function parseLog(note: string): LogEntry[] {
  const [heading, ...lines] = unwrapNote(note).split("\n"), isVersion1 = VERSION_1.heading.test(heading);
  const entries: LogEntry[] = [], paths = new Map<string, string>();
  let tag = /pare recall (\d{6}):/.exec(heading)?.[1];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at];
    if (line === STATE_HEADING) break;
    if (line === QUOTE_START) {
      const found = lines.indexOf(QUOTE_END, at), end = found < 0 ? lines.length : found;
      entries.push({ kind: "narration", text: lines.slice(at + 1, end).join("\n"), steps: 0 });
      at = end;
    } else if (line.startsWith(QUOTE)) entries.push({ kind: "narration", text: line.slice(QUOTE.length), steps: 0 });
    else if (line) {
      const [prefix = "", newTag, own] = REFERENCE.exec(line) ?? [], whole: string[] = [];
      tag = newTag ?? tag;
      while (lines[at + 1]?.startsWith(INDENT)) whole.push(lines[++at].slice(INDENT.length));
      const rest = line.slice(prefix.length).replace(/^answered → /, VERBS.answer), [head] = rest.split(ARROW, 1);
      const content = contentOf(rest.slice(head.length + ARROW.length), whole, isVersion1);
      entries.push(parseAction(head, own && tag && `${tag}:${own}`, content, paths));
    }
  }
  return withCounts(entries, heading);
}

function contentOf(excerpt: string, whole: readonly string[], isVersion1: boolean): Content {
  if (whole.length) return { lines: whole.map((line) => line.trim()).filter(Boolean), whole };
  if (!excerpt) return noContent();
  if (isVersion1) return { lines: excerpt.split(VERSION_1.gap).filter((line) => !VERSION_1.claims.includes(line)) };
  if (excerpt === NO_OUTPUT) return { lines: [], whole: [] };
  const lines = excerpt.split(GAP);
  // One line prints the same, whether it is all of a result or not.
  return lines.length === 1 ? { lines, whole: lines } : { lines };
}

function parseAction(
  head: string,
  reference: string | undefined,
  content: Content,
  paths: Map<string, string>,
): Action {
  const kind = KINDS.find((kind) => head.startsWith(VERBS[kind]))!, [marked = "", mark, task] = MARK.exec(head) ?? [];
  const named = head.slice(VERBS[kind].length, head.length - marked.length);
  const tally = kind === "edit" ? TALLY.exec(named)?.[1] : undefined;
  const short = tally ? named.slice(0, -tally.length - 1) : named;
  const subject = hasPaths(kind) ? short.split(", ").map((name) => fullPath(name, paths)).join(", ") : short;
  const outcome = OUTCOMES.find((outcome) => MARKS[outcome] === mark) ?? "unknown";
  return {
    kind,
    subject,
    reference,
    outcome,
    role: kind === "run" ? roleIn(subject, mark) : undefined,
    task: task?.slice(2) || undefined,
    steps: isSpeech(kind) ? 0 : 1,
    isShort: content.whole !== undefined,
    content: () => ({ ...content, tally }),
  };
}

function roleIn(command: string, mark: string | undefined): CommandRole | undefined {
  if (MILESTONE.test(command)) return "milestone";
  if (mark === MARKS.succeeded || mark === MARKS.unknown) return "check";
  return mark && simpleCommands(command).some(isCheck) ? "check" : undefined;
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
  const speeches = Number(/ and (\d+) prompt/.exec(heading)?.[1] ?? 0);
  const actions = entries.filter((entry): entry is Action => "subject" in entry && !isSpeech(entry.kind));
  const merged = actions.filter(({ reference }) => !reference), sharing = new Set(merged.length ? merged : actions);
  const spare = total - Number(unlisted ?? 0) - actions.length;
  const counted = entries.map((entry): LogEntry =>
    "subject" in entry && sharing.has(entry) ? { ...entry, steps: 1 + spare / sharing.size } : entry
  );
  const missing = Number(unlisted ?? 0) + (sharing.size ? 0 : spare);
  return missing || speeches
    ? [{ kind: "unlisted", steps: missing, speeches, silent: !unlisted }, ...counted]
    : counted;
}
