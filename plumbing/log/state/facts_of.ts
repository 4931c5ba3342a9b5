import { asObjects, asString, parseObject } from "../../jsonl/json.ts";
import { blockText } from "../../model/bodies.ts";
import type { Session } from "../../model/session.ts";
import { resultOf, type Step } from "../../model/steps.ts";
import { actionsOf, purposesOf, scriptCommands } from "../actions_of.ts";
import { backgroundOf } from "../background_work.ts";
import { isCheck } from "../command/role_of.ts";
import { simpleCommands } from "../command/simple_commands.ts";
import { MAY_WRITE, writtenFiles } from "../command/written_files.ts";
import type { Action, LogEntry } from "../entry.ts";
import { maskedLine } from "../excerpt/masked_line.ts";
import { isLog, logOf } from "../find_logs.ts";
import { hasUse, isTaskStep } from "../items.ts";
import { MARKS, VERBS } from "../print_log.ts";
import { isApplied, withRelativePaths } from "../output_of.ts";
import { type Facts, stateIn } from "./state.ts";

const MOST_FILES = 100;
const MOST_RUNNING = 20;
const MOST_TASKS = 40;
const LONGEST_LINE = 120;
const CLOSED = /^(?:completed|done|cancelled|deleted)$/;
const NO_FACTS: Facts = { hasPlan: false, tasks: [], running: [], files: [], editedSince: [], commandsSince: 0 };

/** Where the work stands after `steps`. An older state among them speaks for all before it. */
export function factsOf(session: Session, steps: readonly Step[], isKept: (step: Step) => boolean): Facts {
  const from = steps.findLastIndex((step) => stateIn(session, step));
  const older = from < 0 ? NO_FACTS : stateIn(session, steps[from])!.facts, later = steps.slice(from + 1);
  const taskSteps = steps.filter((step) => isTaskStep(step) && !resultOf(step)?.block.failed);
  return {
    hasPlan: steps.some((step) => (hasUse(step, "plan") || hasUse(step, "draft")) && isKept(step)),
    tasks: (taskSteps.length ? openTasks(session, taskSteps) : older.tasks).slice(0, MOST_TASKS),
    running: runningWork(session, steps, older.running).slice(-MOST_RUNNING),
    files: latestPaths(session, [...older.files, ...later.flatMap((step) => editedBy(session, step))]),
    ...lastCheck(session, later, older),
  };
}

function openTasks(session: Session, steps: readonly Step[]): string[] {
  const list = steps.findLast(({ call }) => call!.block.use === "tasks");
  const open = new Map<string, string>();
  for (const step of steps.filter(({ call }) => call!.block.use !== "tasks")) {
    const { use, task, target = "" } = step.call!.block, created = resultOf(step)?.block.task;
    if (use === "task-done") open.delete(task ?? "");
    else if (created) open.set(created, `#${created} ${target}`);
  }
  const listed = list ? openInList(blockText(session, list.call!)) : [];
  return [...listed, ...open.values()].map((task) => maskedLine(task, LONGEST_LINE));
}

/** The input of every agent's list is an array of objects with a status, or a Markdown checklist. */
function openInList(input: string): string[] {
  const tasks = asObjects(parseObject(`{"tasks":${/^\w+: (\[\{.*\])$/m.exec(input)?.[1]}}`)?.tasks);
  const named = tasks.flatMap(({ content, step, title, status }) => {
    const name = asString(content ?? step ?? title);
    if (!name || CLOSED.test(String(status))) return [];
    return status === "in_progress" ? `${name} (in progress)` : name;
  });
  return [...named, ...Array.from(input.matchAll(/[-*] \[ \] (.+)/g), ([, name]) => name)];
}

function runningWork(session: Session, steps: readonly Step[], older: readonly string[]): string[] {
  const { works } = backgroundOf(session), told = new Set(works.length ? steps : []);
  const carried = older.flatMap((line) => {
    const work = works.find(({ ids, start }) => !start && line.startsWith(`${ids[0]}, `));
    if (work?.end) return [];
    return work ? work.ids.at(-1) + line.slice(work.ids[0].length) : line;
  });
  const started = works.filter(({ start, end }) => start && !end && told.has(start)).map(({ ids, start }) => {
    const [{ kind, subject }] = purposesOf(session, start!);
    return `${ids.at(-1)}, ${VERBS[kind]}${maskedLine(subject, LONGEST_LINE)}`;
  });
  return [...carried, ...started];
}

/** Each path once, where it came last. */
function latestPaths(session: Session, paths: readonly string[]): string[] {
  const latest = [...new Set(paths.toReversed())].slice(0, MOST_FILES).reverse();
  return [...new Set(latest.map((path) => withRelativePaths(session, path).replace(/\s+/g, " ")))];
}

function editedBy(session: Session, step: Step): readonly string[] {
  const { use, target, otherTargets = [] } = step.call?.block ?? {}, result = resultOf(step);
  if (use === "edit") return target && result && isApplied(session, result) ? [target, ...otherTargets] : [];
  if (use === "run" && result?.block.use !== "log") {
    return result && !result.block.failed && MAY_WRITE.test(target ?? "") ? writtenFiles(simpleCommands(target!)) : [];
  }
  return logOf(session, step)?.entries.flatMap((entry) => isDoneEdit(entry) ? entry.subject.split(", ") : []) ?? [];
}

function isDoneEdit(entry: LogEntry): entry is Action & { kind: "edit" } {
  return entry.kind === "edit" && entry.outcome !== "failed" && entry.outcome !== "unanswered";
}

type LastCheck = Pick<Facts, "check" | "editedSince" | "commandsSince">;

/** A log without a state may have left its last check out, so nothing is known from before one. */
function lastCheck(session: Session, steps: readonly Step[], older: Facts): LastCheck {
  const from = steps.findLastIndex(isLog), edited: string[] = [];
  let commandsSince = 0;
  for (const action of actionsBackwards(session, steps.slice(from + 1))) {
    if (isDoneEdit(action)) edited.unshift(...action.subject.split(", "));
    const { kind, role, subject, outcome } = action;
    if (kind !== "run" || outcome === "unanswered") {
      // A subagent, or a step that was cut short, may have changed files.
      if (kind === "report" || outcome === "unanswered") commandsSince++;
      continue;
    }
    // A subject is on one line, where the end of a here-document cannot be told.
    const commands = simpleCommands(subject.replace(/<<.*/, "")), checks = commands.filter(isCheck);
    if (role === "check" || checks.length) {
      const named = subject.length > LONGEST_LINE && checks.map(({ words }) => words.join(" ")).join(" … ");
      const check = `$ ${maskedLine(named || subject, LONGEST_LINE)} (${MARKS[outcome]})`;
      return { check, editedSince: latestPaths(session, edited), commandsSince };
    }
    const written = outcome === "failed" ? [] : writtenFiles(commands);
    if (written.length) edited.unshift(...written);
    else commandsSince++;
  }
  const before = from < 0 ? older : NO_FACTS, editedSince = latestPaths(session, [...before.editedSince, ...edited]);
  return { check: before.check, editedSince, commandsSince: before.commandsSince + commandsSince };
}

function* actionsBackwards(session: Session, steps: readonly Step[]): Generator<Action> {
  const { byStep } = backgroundOf(session);
  for (const step of steps.toReversed()) {
    const use = step.call?.block.use, work = byStep.get(step);
    if (use !== "edit" && use !== "run" && use !== "delegate" && !scriptCommands(step)) continue;
    yield* actionsOf(session, work ? steps.filter((other) => byStep.get(other) === work) : [step]).reverse();
  }
}
