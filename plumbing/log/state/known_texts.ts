import { blockText, readParts } from "../../model/bodies.ts";
import { referenceTo, stateTag } from "../../model/reference.ts";
import type { Place, Session } from "../../model/session.ts";
import type { Step } from "../../model/steps.ts";
import { opening } from "../../model/text.ts";
import { type Purpose, purposesOf } from "../actions_of.ts";
import { backgroundOf } from "../background_work.ts";
import { MAY_WRITE } from "../command/written_files.ts";
import { maskedLine } from "../excerpt/masked_line.ts";
import { isTrouble } from "../excerpt/scores.ts";
import { isLog } from "../find_logs.ts";
import { isTaskStep, type Item } from "../items.ts";
import { baseName, VERBS } from "../print_log.ts";
import { isApplied, outputOf, withRelativePaths } from "../output_of.ts";
import type { Focus } from "./focus_of.ts";
import { type Passage, stateIn, type TextKind } from "./state.ts";

/** A text that was folded, and that passages can be taken from. */
export interface KnownText extends Passage {
  kind: TextKind;
  text: string;
  /** The steps that followed it. */
  readonly age: number;
  /** Its step failed, or may have. */
  readonly failed?: boolean;
  /** Lines that an edit has since removed, where the edit could not be applied to this text. */
  readonly outdated: Set<string>;
}

/** An item with its age. */
export interface Aged extends Item {
  readonly age: number;
  readonly isFolded: boolean;
}

/** How far back, in steps, texts of each kind are looked for. The files in focus are followed further. */
const REACH = { output: 16, file: 50, report: 300 };
/** Texts are gathered from the latest back, until they have so many characters. */
const MOST_CHARACTERS = { reports: 40_000, others: 100_000 };
const LONGEST_TEXT = 60_000;
/** A shorter result has a line in its log. */
const LEAST_CHARACTERS = 160;
/** So many steps after a prompt may fetch what it points to. */
const FETCHING_STEPS = 6;
const CHECK_LINES = 100;
/** So many of the latest prompts are looked at, and the first. */
const LATEST_PROMPTS = 20;
const MOST_TASKS = 2;
const LONGEST_SUBJECT = 100;
const LINE_NUMBER = /^ *\d+(?:→|\t|[:.|] ?)/gm;
/** A document, an address, a ticket or an issue. */
const POINTER =
  /\b[\w.-]{1,80}\.(?:mdx?|txt|rst|adoc|pdf)\b|https?:\/\/[^\s)>"']+|\b[A-Za-z]+-(?=[a-z]*\d)[\da-z.]*\w|(?<=#|(?:issue|PR|ticket) )\d+/g;

/** The folded texts that may matter now, oldest first. Files have the edits applied that came after they were read. */
export function knownTexts(session: Session, items: readonly Aged[], focus: Focus): KnownText[] {
  const tasks = taskItems(session, items), reached = new Set(withinReach(items, focus, tasks));
  let texts: KnownText[] = [];
  for (const item of items) {
    const { step, place, age, isFolded } = item;
    if (step?.call?.block.use === "edit") {
      if (!isApplied(session, place)) continue;
      // No text may miss an edit, however old.
      const { target = "", otherTargets = [] } = step.call.block, names = [target, ...otherTargets].map(baseName);
      const isKnown = texts.some(({ subject }) => names.some((name) => subject.includes(name)));
      if (isKnown || reached.has(item)) texts = afterEdit(session, texts, item);
    } else if (step && isLog(step)) {
      // A new task takes the place of an older one.
      const passages = stateIn(session, step)?.passages.filter(({ kind }) => kind !== "task" || !tasks.size) ?? [];
      texts.push(...passages.map((passage) => ({ ...passage, age, outdated: new Set<string>() })));
    } else {
      if (step?.call?.block.use === "run") doubtNamed(session, texts, step);
      if (isFolded && reached.has(item)) texts.push(...textOf(session, item, tasks.has(item)));
    }
  }
  return texts;
}

/** A command that names a file, and neither looks at it nor checks or commits it, may have changed it. */
function doubtNamed(session: Session, texts: readonly KnownText[], step: Step): void {
  const { target = "" } = step.call!.block;
  if (/^git (?:add|status|log|blame) [^;&]*$/.test(target)) return;
  const named = texts.filter(({ kind, subject }) =>
    kind === "file" && subject.split(", ").some((path) => target.includes(baseName(path)))
  );
  const mayChange = ({ kind, role }: Purpose): boolean => kind === "run" && (!role || MAY_WRITE.test(target));
  if (!named.length || !purposesOf(session, step).some(mayChange)) return;
  for (const text of named) text.kind = "doubtful";
}

/** The items to read, the latest first, by the index alone. */
function withinReach(items: readonly Aged[], { files }: Focus, tasks: ReadonlySet<Aged>): Aged[] {
  const names = [...files.keys()].map(baseName);
  const room = { ...MOST_CHARACTERS };
  return items.toReversed().filter((item) => {
    const { step, place: { block }, age } = item, { use, target = "", textTokens = 0 } = step?.call?.block ?? {};
    if (tasks.has(item)) return true;
    if (block.use === "log" || (step ? isTaskStep(step) : block.use !== "report")) return false;
    const isReport = block.use === "report" || block.use === "delegate" || use === "delegate" || use === "poll";
    const isOfFile = use === "read" || use === "edit" || use === "run";
    const isInFocus = isOfFile && names.some((name) => target.includes(name));
    const side = isReport ? "reports" : "others";
    if (room[side] <= 0) return false;
    if (!isInFocus && age > (isReport ? REACH.report : isOfFile ? REACH.file : REACH.output)) return false;
    room[side] -= Math.min(LONGEST_TEXT, 4 * (use === "edit" ? textTokens : block.textTokens));
    return true;
  });
}

/** The latest steps that fetched what a prompt pointed to. */
function taskItems(session: Session, items: readonly Aged[]): Set<Aged> {
  const tasks = new Set<Aged>();
  const prompts = items.flatMap(({ place }, at) => place.block.kind === "prompt" ? at : []);
  for (const at of new Set([...prompts.slice(-LATEST_PROMPTS).reverse(), ...prompts.slice(0, 1)])) {
    if (tasks.size >= MOST_TASKS) break;
    const pointers = (opening(blockText(session, items[at].place), 4000).match(POINTER) ?? [])
      .map((pointer) => pointer.split(/[/#]/).findLast(Boolean)!);
    const following = pointers.length ? items.slice(at, at + 4 * FETCHING_STEPS).filter(({ step }) => step?.call) : [];
    const fetching = following.slice(0, FETCHING_STEPS).filter(({ step, place: { block } }) => {
      const { use, target = "" } = step!.call!.block,
        words = use === "read" ? [baseName(target)] : target.replace(/^cd \S+|[\w.-]+\//g, "").split(/[^\w.-]+/);
      const isFetch = use === "read" || use === "run" || use === undefined;
      return isFetch && !block.failed && block.use === undefined && 4 * block.textTokens > LEAST_CHARACTERS &&
        pointers.some((pointer) => words.includes(pointer));
    });
    for (const item of fetching.slice(0, MOST_TASKS)) tasks.add(item);
  }
  return tasks;
}

function textOf(session: Session, item: Aged, isTask: boolean): KnownText[] {
  const { step, place, age } = item, purposes = purposesOfItem(session, item), [{ subject, role }] = purposes;
  const kind = isTask ? "task" : kindOf(item, purposes), source = sourceOf(item, purposes);
  if (kind === undefined || source.block.stubbed || (kind === "output" && age > REACH.output)) return [];
  const output = opening(outputOf(session, source), LONGEST_TEXT).replaceAll("\r\n", "\n");
  const outdated = new Set<string>();
  if (kind === "file") return [{ kind, subject, text: withoutLineNumbers(output), age, outdated }];
  // The log says how a check ended. Its output matters only for what it found.
  const isClean = role === "check" && !place.block.failed && !output.split("\n").slice(-CHECK_LINES).some(isTrouble);
  if (isClean || output.length < LEAST_CHARACTERS) return [];
  const isRead = step?.call?.block.use === "read";
  const named = isRead
    ? subject
    : purposes.map(({ kind, subject }) => (kind === "report" ? "" : VERBS[kind]) + subject).join("; ");
  return [{
    kind,
    subject: maskedLine(named, LONGEST_SUBJECT),
    reference: referenceTo(stateTag(session), place),
    text: isRead ? withoutLineNumbers(output) : withRelativePaths(session, output),
    age,
    failed: place.block.failed || role === "check",
    outdated,
  }];
}

/** A poll is for what its command is for. */
function purposesOfItem(session: Session, { step, place: { block } }: Aged): readonly Purpose[] {
  if (!step) return [{ kind: block.tool ? "other" : "report", subject: block.target ?? "a subagent" }];
  const start = backgroundOf(session).byStep.get(step)?.start;
  if (!start || start === step) return purposesOf(session, step);
  const purposes = purposesOf(session, start);
  return start.call!.block.use === "run" ? purposes : [{ ...purposes[0], kind: "report" }];
}

function kindOf({ step, place }: Aged, purposes: readonly Purpose[]): TextKind | undefined {
  const [{ kind }] = purposes;
  if (kind === "report") return kind;
  if (kind === "list") return undefined;
  // What a search has picked from a file is not its text.
  const isFiltered = /\| *(?:rg|e?grep) /.test(step?.call?.block.target ?? "");
  if (isFiltered || purposes.some(({ kind }) => kind !== "read")) return "output";
  return place.block.failed ? undefined : "file";
}

/** What a tool is given can be the model's own findings. */
function sourceOf({ step, place }: Aged, [{ kind }]: readonly Purpose[]): Place {
  const call = kind === "other" && place.block.task === undefined ? step?.call : undefined;
  return call && call.block.textTokens > 3 * place.block.textTokens ? call : place;
}

function withoutLineNumbers(text: string): string {
  const numbers = text.slice(0, 4000).match(LINE_NUMBER)?.length ?? 0;
  return numbers > 0.8 * text.slice(0, 4000).trimEnd().split("\n").length - 1 ? text.replace(LINE_NUMBER, "") : text;
}

function afterEdit(session: Session, known: readonly KnownText[], { step, age, isFolded }: Aged): KnownText[] {
  const { message, at, block } = step!.call!, all = readParts(session, message)[at]?.changes?.() ?? [];
  const byPath = Map.groupBy(all, ({ path }) => withRelativePaths(session, path ?? block.target ?? ""));
  let texts = [...known];
  for (const [path, changes] of byPath) {
    const isOfFile = (text: KnownText): boolean =>
      text.kind !== "report" && text.kind !== "output" &&
      text.subject.split(", ").some((other) => isSameFile(other, path));
    for (const change of changes) {
      const before = change.before.replaceAll("\r\n", "\n"), after = change.after.replaceAll("\r\n", "\n");
      if (!before && changes.length === 1) texts = texts.filter((text) => !isOfFile(text));
      const applied = texts.filter(isOfFile).filter((text) => apply(text, before, after, change.path === undefined));
      if (applied.length || !isFolded || !after.trim()) continue;
      texts.push({ kind: "file", subject: path, text: opening(after, LONGEST_TEXT), age, outdated: new Set() });
    }
  }
  return texts;
}

/** A command names a file from the folder that it is in, and on Windows with either slash. */
export function isSameFile(one: string, other: string): boolean {
  const [a, b] = [one, other].map((path) => `/${path.replaceAll("\\", "/").replace(/^\.?\//, "")}`);
  return a.endsWith(b) || b.endsWith(a);
}

/** A replacement that fits in several places was made in all. A patch does not say in which. */
function apply(known: KnownText, before: string, after: string, replacesAll: boolean): boolean {
  const pieces = before ? known.text.split(before) : [];
  if (pieces.length === 2 || (pieces.length > 2 && replacesAll)) {
    known.text = pieces.join(after);
    return true;
  }
  const stay = new Set(after.split("\n").map((line) => line.trim()));
  const lines = before.split("\n").map((line) => line.trim()), removed = lines.filter((line) => !stay.has(line));
  // Where lines were only added, those around them no longer follow one another.
  for (const line of removed.length ? removed : lines) known.outdated.add(line);
  return false;
}
