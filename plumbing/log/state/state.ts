// The state closes the last log: where the work stands, and the texts that its next step is likely to need.
// Forks hold states for good, so whatever was once printed here must stay readable.
import { blockText, placesOfEdit } from "../../model/bodies.ts";
import type { Edit } from "../../model/edit.ts";
import { unwrapNote, wrapNote } from "../../model/note.ts";
import { isChanged, type Plan } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import { isStepBlock, resultOf, type Step, threadSteps } from "../../model/steps.ts";
import { isLog } from "../find_logs.ts";
import { baseName, QUOTE_END, QUOTE_START, STATE_HEADING } from "../print_log.ts";

/** Where the work stands, from what the session shows. */
export interface Facts {
  /** The conversation did not end in an answer. */
  readonly isUnfinished?: boolean;
  /** A step that stays, or the client, states the plan in full. */
  readonly hasPlan: boolean;
  readonly tasks: readonly string[];
  /** Each starts with its id. */
  readonly running: readonly string[];
  /** The latest last. */
  readonly files: readonly string[];
  /** The last check, with its outcome. */
  readonly check?: string;
  /** The files that were edited since, and the number of commands that may have changed others. */
  readonly editedSince: readonly string[];
  readonly commandsSince: number;
}

/**
 * A `file` is known as it was last read, with the edits since, and is `doubtful` once a command has named it. A `task` is
 * what the user pointed to.
 */
export type TextKind = "file" | "doubtful" | "task" | "report" | "output";

/** Lines that follow one another in a file or a result. */
export interface Passage {
  readonly kind: TextKind;
  /** Paths, or what was run or asked. */
  readonly subject: string;
  readonly reference?: string;
  readonly text: string;
}

export interface WorkState {
  readonly facts: Facts;
  /** Those of one source stand together. */
  readonly passages: readonly Passage[];
}

/** Claude Code adds these words when it resumes a turn that was cut short. */
const UNFINISHED =
  'The last turn was unfinished when pare wrote this. Any "No response requested." after it is filler.';
const PLAN = "Plan: stated in full above.";
const [TASK, RUNNING, FILES] = ["Open task: ", "Not seen to end: ", "Files edited: "];
const CHECK = "Last check: ";
const SINCE = "Edited since that check: ";
const NO_CHECK = "Edited, with no known check since: ";
const [NOTHING, ALL, COMMANDS] = ["nothing", "all of these", ". Other commands since: "];
const LABELS: Record<TextKind, string> = {
  file: "From the latest known text of ",
  doubtful: "From the latest known text, which a command may have changed, of ",
  task: "From the task, as given by ",
  report: "From the report of ",
  output: "From the output of ",
};
const PASSAGE = /^(.*?)(?: \((\d{6}:\d+[a-z]{3})\))?:$/;
const GAP = "⋯";

export function printState({ facts, passages }: WorkState): string {
  const sources = Map.groupBy(
    passages,
    ({ kind, subject, reference }) =>
      `${LABELS[kind]}${subject.replace(/\s+/g, " ")}${reference ? ` (${reference})` : ""}:`,
  );
  const lines = [
    ...facts.isUnfinished ? [UNFINISHED] : [],
    ...factLines(facts),
    ...[...sources].map(([title, own]) => `${title}\n${fenced(own)}`),
  ];
  return lines.length ? [STATE_HEADING, ...lines].join("\n") : "";
}

function factLines({ hasPlan, tasks, running, files, check, editedSince, commandsSince }: Facts): string[] {
  const lines = [
    ...hasPlan ? [PLAN] : [],
    ...tasks.map((task) => TASK + task),
    ...running.map((work) => RUNNING + work),
  ];
  if (files.length) lines.push(FILES + byFolder(files));
  const unchecked = editedSince.length === files.length ? ALL : byFolder(editedSince);
  if (check === undefined) return editedSince.length ? [...lines, NO_CHECK + unchecked] : lines;
  const since = SINCE + (byFolder(editedSince) || NOTHING) + (commandsSince ? COMMANDS + commandsSince : "");
  return [...lines, CHECK + check, since];
}

/** `src/{a.ts, b.ts}; README.md` */
function byFolder(paths: readonly string[]): string {
  const folders = Map.groupBy(paths, (path) => path.slice(0, path.length - baseName(path).length));
  return [...folders].map(([folder, own]) => own.length > 1 ? `${folder}{${own.map(baseName).join(", ")}}` : own[0])
    .join("; ");
}

function pathsIn(list: string): string[] {
  return list.split("; ").flatMap((group) => {
    const [, folder, names] = /^(.*?)\{(.*, .*)\}$/.exec(group) ?? [];
    return names ? names.split(", ").map((name) => folder + name) : group;
  });
}

/** The fence is longer than any in the text, which so cannot end it. */
function fenced(passages: readonly Passage[]): string {
  const text = passages.map(({ text }) => text).join(`\n${GAP}\n`);
  const fence = "`".repeat(
    (text.match(/`{3,}/g) ?? []).reduce((longest, { length }) => Math.max(longest, length + 1), 3),
  );
  return [fence, text, fence].join("\n");
}

const parsed = new WeakMap<Step, WorkState | undefined>();

/** The state that closes this step, if it is a log that has one. */
export function stateIn(session: Session, step: Step): WorkState | undefined {
  if (!isLog(step)) return undefined;
  return parsed.getOrInsertComputed(step, () => {
    const lines = splitAtState(blockText(session, resultOf(step)!))?.state;
    return lines && parseState(lines);
  });
}

/** Takes the state out of a log that stays, if work before it is dropped: the state may tell of that work, or quote it. */
export function dropOutdatedStates(session: Session, plan: Plan, edits: readonly Edit[]): void {
  if (!session.thread.some(({ blocks }) => blocks.some(({ use }) => use === "log"))) return;
  const dropsWork = (edit: Edit): boolean =>
    edit.op === "drop" && placesOfEdit(session, edit).some(({ block }) => isStepBlock(block) || block.use === "report");
  const first = edits.reduce((first, edit) => dropsWork(edit) ? Math.min(first, edit.index) : first, Infinity);
  if (first === Infinity) return;
  for (const step of threadSteps(session).filter(isLog)) {
    const result = resultOf(step)!, { message, at } = result;
    if (message.index < first || isChanged(plan, message, at)) continue;
    const log = splitAtState(blockText(session, result))?.log;
    if (log) plan.changes.setBlock(message, at, wrapNote(log.join("\n")));
  }
}

/** A log's lines before its state, and those after the state's heading. */
function splitAtState(note: string): { log: string[]; state: string[] } | undefined {
  if (!note.includes(STATE_HEADING)) return undefined;
  const lines = unwrapNote(note).split("\n");
  let isQuoted = false;
  for (const [at, line] of lines.entries()) {
    if (line === (isQuoted ? QUOTE_END : QUOTE_START)) isQuoted = !isQuoted;
    else if (line === STATE_HEADING && !isQuoted) return { log: lines.slice(0, at), state: lines.slice(at + 1) };
  }
  return undefined;
}

function parseState(lines: readonly string[]): WorkState {
  const told: string[] = [], passages: Passage[] = [];
  for (let at = 0; at < lines.length; at++) {
    const kind = (Object.keys(LABELS) as TextKind[]).find((kind) => lines[at].startsWith(LABELS[kind]));
    const end = kind ? lines.indexOf(lines[at + 1], at + 2) : -1;
    if (!kind || end < 0) {
      told.push(lines[at]);
      continue;
    }
    const [, subject = "", reference] = PASSAGE.exec(lines[at].slice(LABELS[kind].length)) ?? [];
    for (const text of lines.slice(at + 2, end).join("\n").split(`\n${GAP}\n`)) {
      passages.push({ kind, subject, reference, text });
    }
    at = end;
  }
  const after = (label: string): string[] =>
    told.filter((line) => line.startsWith(label)).map((line) => line.slice(label.length));
  const [edited = NOTHING, commands = 0] = [...after(SINCE), ...after(NO_CHECK)][0]?.split(COMMANDS) ?? [];
  const files = after(FILES).flatMap(pathsIn), named = edited === ALL ? files : pathsIn(edited);
  const facts = {
    hasPlan: told.includes(PLAN),
    tasks: after(TASK),
    running: after(RUNNING),
    files,
    check: after(CHECK)[0],
    editedSince: edited === NOTHING ? [] : named,
    commandsSince: Number(commands),
  };
  return { facts, passages };
}
