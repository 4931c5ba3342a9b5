import type { Part, Use } from "../model/block.ts";
import { blockText, readParts, threadPlaces } from "../model/bodies.ts";
import { referenceTo, tagOf } from "../model/reference.ts";
import type { Place, Session } from "../model/session.ts";
import { resultOf, type Step } from "../model/steps.ts";
import { oneLine } from "../model/text.ts";
import { type Action, type Content, type LogEntry, STILL_RUNNING } from "./entry.ts";
import { changedLines } from "./excerpt/changed_lines.ts";
import { textLines } from "./excerpt/text_lines.ts";
import { logOf } from "./find_logs.ts";
import type { Item } from "./items.ts";
import { readList } from "./read_list.ts";
import { commitMessage, lookupOf, plainCommand, withSemicolons } from "./shell_command.ts";

const LONGEST_SUBJECT = 1500;
/** A shorter line of an input is a setting. */
const SHORT_FIELD = 40;
const LONG_FOLDER = 16;
/** A tool that is given more than this, and answers much less, is told by its input. */
const SHORT_INPUT_TOKENS = 30;
/** A task list that was replaced tells nothing that the work itself does not. */
const TASK_USES = new Set<Use | undefined>(["tasks", "task", "task-done"]);

/** By the id of the call that started something in the background: the word that it has ended. */
type Endings = ReadonlyMap<string | undefined, Place>;

export function endingsOf(session: Session): Endings {
  // A hook's remark has the hook as its tool.
  const endings = threadPlaces(session).filter(({ block }) =>
    block.aboutCall !== undefined && block.tool === undefined
  );
  return new Map(endings.map((place) => [place.block.aboutCall, place]));
}

/** For each item, its entries. `keepOf` gives the characters that stay of an answer, if not all. */
export function entriesOf(
  session: Session,
  items: readonly Item[],
  keepOf: (item: Item) => number | undefined,
  endings: Endings = endingsOf(session),
): LogEntry[][] {
  const tag = tagOf(session.id), polls = pollsOf(items), merged = new Set([...polls.values()].flat());
  return items.map((item) => {
    const { place, step } = item;
    if (place.block.use === "note") return readList(blockText(session, place));
    if (place.block.use === "report") return [reportOf(session, place, referenceTo(tag, place))];
    if (!step) return answerEntries(blockText(session, place).trim(), referenceTo(tag, place), keepOf(item));
    if (merged.has(step)) return [];
    if (TASK_USES.has(step.call?.block.use)) return [{ kind: "unlisted", steps: 1, silent: true }];
    return logOf(session, step)?.entries.slice() ?? [actionOf(session, tag, [step, ...polls.get(step) ?? []], endings)];
  });
}

function answerEntries(text: string, reference: string, keep: number | undefined): LogEntry[] {
  if (!text) return [];
  if (keep === undefined) return [{ kind: "narration", text, steps: 0 }];
  const content = (): Content => ({ lines: [oneLine(text, Math.max(1, keep))] });
  return [{ kind: "answer", subject: "", reference, failed: false, steps: 0, content }];
}

function reportOf(session: Session, place: Place, reference: string): Action {
  const subject = oneLine(place.block.target ?? "report", LONGEST_SUBJECT);
  const content = (room: number): Content => ({ lines: outputLines(session, [place], room) });
  return { kind: "report", subject, reference, failed: false, steps: 1, content };
}

/** For each step that left something running, or that first waited for it here, the later steps that waited for it. */
function pollsOf(items: readonly Item[]): Map<Step, Step[]> {
  const polls = new Map<Step, Step[]>(), byTask = new Map<string | undefined, Step[]>();
  for (const { step } of items) {
    if (!step?.call) continue;
    const { use, task } = step.call.block, started = resultOf(step)?.block.task;
    if (TASK_USES.has(use) || (use !== "poll" && started === undefined)) continue;
    const earlier = use === "poll" ? byTask.get(task) : undefined, waiting = earlier ?? [];
    if (earlier) earlier.push(step);
    else polls.set(step, waiting);
    if (use === "poll") byTask.set(task, waiting);
    if (started !== undefined) byTask.set(started, waiting);
  }
  return polls;
}

/** One step, or a command with the steps that waited for it. */
function actionOf(session: Session, tag: string, steps: readonly Step[], endings: Endings): Action {
  const { call } = steps[0], results = steps.flatMap((step) => resultOf(step) ?? []);
  const fullest = results.toSorted((a, b) => a.block.textTokens - b.block.textTokens).at(-1);
  const { kind, subject } = purposeOf(session, call, results);
  // A search fails if it finds nothing.
  const failed = kind !== "search" && (results.at(-1)?.block.failed ?? false);
  const content = (room: number): Content => {
    if (!call || failed) return { lines: outputLines(session, results, room) };
    const changes = kind === "edit" ? partAt(session, call)?.changes?.() : undefined;
    return changes?.length ? changedLines(changes) : { lines: linesOf(session, kind, call, results, endings, room) };
  };
  const reference = referenceTo(tag, fullest ?? call ?? steps[0].outputs[0]), caption = call?.block.caption;
  return { kind, subject: oneLine(subject, LONGEST_SUBJECT), caption, reference, failed, steps: steps.length, content };
}

function linesOf(
  session: Session,
  kind: Action["kind"],
  call: Place,
  results: readonly Place[],
  endings: Endings,
  room: number,
): string[] {
  const ending = endings.get(call.block.callId), last = results.at(-1)?.block;
  const input = (): string[] => textLines(relative(session, blockText(session, call)), room).slice(1);
  // A subagent's brief matters only until it reports.
  if (last?.use === "launch") return ending ? [] : input().filter((line) => line.length > SHORT_FIELD);
  // Here the result names the subagent, and the target is the start of its brief.
  if (call.block.use === "launch") return outputLines(session, results, room);
  if (kind === "other" && call.block.textTokens > 3 * (last?.textTokens ?? 0) + SHORT_INPUT_TOKENS) {
    return [...input(), ...outputLines(session, results, room)];
  }
  const lines = outputLines(session, results, room);
  if (kind !== "run" || last?.task === undefined) return lines;
  return [...lines, ...ending?.block.use === "remark" ? outputLines(session, [ending], room) : [STILL_RUNNING]];
}

function purposeOf(
  session: Session,
  call: Place | undefined,
  results: readonly Place[],
): Pick<Action, "kind" | "subject"> {
  if (!call) return { kind: "other", subject: "a result without its call" };
  const { use, tool = "", caption, otherTargets } = call.block;
  const target = relative(session, [call.block.target ?? "", ...otherTargets ?? []].join(", "));
  const has = (wanted: Use): boolean => use === wanted || results.some(({ block }) => block.use === wanted);
  if (use === "run") {
    const command = plainCommand(target), lookup = lookupOf(command);
    if (lookup) return { kind: lookup.kind, subject: lookup.names.join(", ") };
    // The index holds only the start of a long command.
    const message = command.startsWith("git commit") && command.includes("\n") &&
      commitMessage(blockText(session, call));
    if (message) return { kind: "run", subject: `git commit -m "${message}"` };
    return { kind: "run", subject: withSemicolons(command) };
  }
  if (has("delegate") && !has("launch")) return { kind: "report", subject: caption ?? (target || tool) };
  if ((use === "read" || use === "search" || use === "edit") && target) return { kind: use, subject: target };
  return { kind: "other", subject: `${tool} ${caption ?? target}` };
}

function partAt(session: Session, { message, at }: Place): Part | undefined {
  return readParts(session, message)[at];
}

/** What results or reports say, without what their client wraps them in. */
export function outputLines(session: Session, places: readonly Place[], room: number): string[] {
  return places.flatMap((place) => {
    const text = blockText(session, place);
    return textLines(relative(session, session.agent.format.unwrap?.(text) ?? text), room);
  });
}

/** Text with paths relative to the session's folder. */
function relative({ about: { cwd = "" } }: Session, text: string): string {
  // A worktree often lies beside the project.
  const parent = cwd.slice(0, cwd.lastIndexOf("/") + 1);
  if (cwd.length < 2 || !text.includes(parent)) return text;
  const inside = text.replaceAll(`${cwd}/`, "").replaceAll(`${cwd}\\`, "").replaceAll(`${cwd} `, ". ");
  return parent.length > LONG_FOLDER ? inside.replaceAll(parent, "../") : inside;
}
