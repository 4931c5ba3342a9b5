import { blockText, readParts } from "../model/bodies.ts";
import { referenceTo, stateTag } from "../model/reference.ts";
import type { Place, Session } from "../model/session.ts";
import { resultOf, type Step, stepAt } from "../model/steps.ts";
import { oneLine, opening } from "../model/text.ts";
import { backgroundOf, type Work } from "./background_work.ts";
import { lookupsOf } from "./command/lookups_of.ts";
import { plainCommand } from "./command/plain_command.ts";
import { hasOwnStatus, roleOf } from "./command/role_of.ts";
import { simpleCommands } from "./command/simple_commands.ts";
import { type Action, type Content, noContent, type Outcome } from "./entry.ts";
import { changedLines } from "./excerpt/changed_lines.ts";
import { outputContent, textLines } from "./excerpt/text_lines.ts";
import { hasUse } from "./items.ts";
import { isApplied, MISSING_DIGEST, outputOf, withRelativePaths } from "./output_of.ts";

/** What a call is for. */
export interface Purpose extends Pick<Action, "kind" | "subject" | "role"> {
  /** Its exit code may be 0 although a part of it failed. */
  readonly hidesStatus?: boolean;
}

const LONGEST_SUBJECT = 1500;
/** Nothing is claimed of a longer command. */
const LONGEST_COMMAND = 50_000;
/** A shorter line of an input is a setting. */
const SHORT_FIELD = 40;
/** A tool that is given more than this, and answers much less, is told by its input. */
const SHORT_INPUT_TOKENS = 30;
/** A result of more, with its envelope, is not short. */
const SHORT_RESULT_TOKENS = 250;
const CHANGE_OF_FOLDER = /^\s*cd (?:"([^"]*)"|([^\s;&]+)) ?(?:&&|;|\n)/;
/** The argument by which Codex and OpenCode run a command elsewhere, also inside a script. */
const WORKING_FOLDER = /\bworkdir"?: ?"?([^"\n]+)/;

/**
 * What a log says of one step, or of a command with the steps that waited for it. That is one action, unless the step
 * did several things. `purposes` are for a poll whose command stands elsewhere.
 */
export function actionsOf(
  session: Session,
  steps: readonly Step[],
  purposes = purposesOf(session, steps[0]),
): Action[] {
  const { call, outputs } = steps[0], results = steps.flatMap((step) => resultOf(step) ?? []);
  const work = backgroundOf(session).byStep.get(steps[0]), outcome = outcomeOf(session, steps, work);
  const fullest = results.toSorted((a, b) => a.block.textTokens - b.block.textTokens).at(-1);
  const reference = referenceTo(stateTag(session), fullest ?? call ?? outputs[0]), isSingle = purposes.length === 1;
  return purposes.map(({ kind, subject, role, hidesStatus }, at) => {
    const own = kind === "edit"
      ? editOutcome(session, outcome, results.at(-1), isSingle)
      : narrowed(outcome, { kind, subject, hidesStatus }, isSingle);
    const content = (room: number): Content => {
      if (kind === "edit" && own !== "failed") return editContent(session, call!, room);
      return own === "failed" || !call ? contentOf(session, results, room) : toldBy(session, kind, call, results, room);
    };
    return {
      kind,
      subject: oneLine(subject, LONGEST_SUBJECT),
      caption: call?.block.use === "edit" || scriptCommands(steps[0]) ? undefined : call?.block.caption,
      reference,
      outcome: own,
      role,
      task: own === "background" ? work?.ids.at(-1) : undefined,
      steps: at ? 0 : steps.length,
      isShort: isSingle && fullest !== undefined && fullest.block.textTokens <= SHORT_RESULT_TOKENS,
      tokens: at ? 0 : (kind === "edit" ? call : fullest)?.block.textTokens ?? 0,
      content: at && kind !== "run" ? noContent : remembering(content),
    };
  });
}

/** What a log says of a report from the background. */
export function reportOf(session: Session, place: Place): Action {
  const { tool, target = "report", failed, textTokens } = place.block;
  return {
    kind: tool ? "other" : "report",
    subject: oneLine(target, LONGEST_SUBJECT),
    reference: referenceTo(stateTag(session), place),
    outcome: failed ? "failed" : "unknown",
    steps: 1,
    tokens: textTokens,
    isShort: textTokens <= SHORT_RESULT_TOKENS,
    content: remembering((room) => contentOf(session, [place], room)),
  };
}

export function purposesOf(session: Session, step: Step): Purpose[] {
  const { call } = step;
  if (!call) return [{ kind: "other", subject: "a result without its call" }];
  const { use, tool = "", caption, otherTargets = [] } = call.block;
  if (use === "run") return commandPurposes(session, call, wholeTarget(session, call));
  const commands = scriptCommands(step), alsoRuns = commands ? commandPurposes(session, call, commands) : [];
  const target = withRelativePaths(session, [call.block.target ?? "", ...otherTargets].join(", "));
  if (hasUse(step, "delegate") && !hasUse(step, "launch") && resultOf(step)?.block.task === undefined) {
    return [{ kind: "report", subject: caption ?? (target || tool) }];
  }
  if ((use === "edit" || use === "draft") && target) return [{ kind: "edit", subject: target }, ...alsoRuns];
  if (commands) return alsoRuns;
  if ((use === "read" || use === "search") && target) return [{ kind: use, subject: target }];
  return [{ kind: "other", subject: `${tool} ${caption ?? target}` }];
}

/** The commands that a script runs beside what it is mainly for, such as a patch or a task list. */
export function scriptCommands({ call }: Step): string | undefined {
  const { use, caption } = call?.block ?? {};
  return use !== "run" && caption?.startsWith("$ ") ? caption.slice(2) : undefined;
}

/** The index holds only the start of a long command, and all of it decides what it does. */
function wholeTarget(session: Session, { message, at, block: { target = "" } }: Place): string {
  return target.endsWith("…") ? readParts(session, message)[at]?.target ?? target : target;
}

function commandPurposes(session: Session, call: Place, whole: string): Purpose[] {
  const command = withRelativePaths(session, opening(whole, LONGEST_COMMAND));
  const isWhole = whole.length <= LONGEST_COMMAND && !whole.endsWith("…");
  const commands = simpleCommands(isWhole ? command : `${command}…`), lookups = isWhole ? lookupsOf(commands) : [];
  if (lookups.length) return lookups.map(({ kind, names }) => ({ kind, subject: names.join(", ") }));
  // A check that passes in one package says nothing of the same command in another.
  const role = roleOf(commands), folder = role === "check" ? otherFolder(session, call, whole) : undefined;
  const subject = (folder ? `cd ${folder} && ` : "") + plainCommand(command);
  return [{ kind: "run", subject, role, hidesStatus: !isWhole || !hasOwnStatus(commands) }];
}

/** The name of the folder in which a command runs, unless that is the session's. */
function otherFolder(session: Session, call: Place, command: string): string | undefined {
  const [, quoted, bare] = CHANGE_OF_FOLDER.exec(command) ?? [];
  const path = quoted ?? bare ?? WORKING_FOLDER.exec(blockText(session, call))?.[1] ?? ".";
  const name = lastName(path);
  return name === "." || name === lastName(session.about.cwd ?? "") ? undefined : name;
}

function lastName(path: string): string | undefined {
  return path.split(/[\\/]/).findLast(Boolean);
}

/** How the last of these steps ended, or the work that they started or waited for. */
function outcomeOf(session: Session, steps: readonly Step[], work: Work | undefined): Outcome {
  const results = steps.map(resultOf), last = results.at(-1);
  if (work?.end && (work.end.block.kind === "injected" || results.includes(work.end))) return endOf(session, work.end);
  if (work && (last || steps.length > 1)) return "background";
  // A search that the provider ran has neither an id nor a result.
  const { callId, use } = steps[0].call?.block ?? {};
  if (!last) return callId === undefined && use !== "edit" && use !== "run" ? "unknown" : "unanswered";
  return last.block.digest === MISSING_DIGEST ? "unanswered" : statusOf(last);
}

/** What the result or the notice that ended some background work says of it. */
export function endOf(session: Session, end: Place): Outcome {
  if (end.block.kind === "injected") return statusOf(end);
  if (stepAt(session, end.message, end.at)?.call?.block.use === "stop") return "stopped";
  // A poll can fail by itself, as when the client no longer knows the id.
  return /exit(?:ed with|.code)|<status>/i.test(blockText(session, end)) ? statusOf(end) : "unknown";
}

function statusOf({ block: { failed } }: Place): Outcome {
  if (failed === undefined) return "unknown";
  return failed ? "failed" : "succeeded";
}

/** What a step's outcome says of one thing that it did. */
function narrowed(outcome: Outcome, { kind, hidesStatus }: Purpose, isSingle: boolean): Outcome {
  if (outcome === "succeeded") return hidesStatus ? "unknown" : outcome;
  if (outcome !== "failed" || kind === "run") return outcome;
  // A search fails if it finds nothing.
  if (kind === "search") return "unknown";
  return isSingle ? outcome : "unknown";
}

/** An edit without a mark counts as made, so one that is not shown to be gets a mark. */
function editOutcome(session: Session, outcome: Outcome, result: Place | undefined, isSingle: boolean): Outcome {
  if (!result || (outcome !== "failed" && outcome !== "unknown")) return outcome;
  if (isApplied(session, result)) return "unknown";
  return isSingle ? "failed" : "unanswered";
}

function editContent(session: Session, { message, at }: Place, room: number): Content {
  return changedLines(readParts(session, message)[at]?.changes?.() ?? [], room);
}

/** What tells most of a step that did not fail: its results, or its input. */
function toldBy(session: Session, kind: Action["kind"], call: Place, results: readonly Place[], room: number): Content {
  const last = results.at(-1)?.block;
  if (kind !== "other" || call.block.use === "poll") return contentOf(session, results, room);
  const input = (): string[] => textLines(withRelativePaths(session, blockText(session, call)), room).slice(1);
  // A subagent's brief matters only until it reports.
  if (last?.task !== undefined) {
    const hasEnded = backgroundOf(session).byStep.get(stepAt(session, call.message, call.at)!)?.end !== undefined;
    return { lines: hasEnded ? [] : input().filter((line) => line.length > SHORT_FIELD) };
  }
  const output = contentOf(session, results, room);
  const isToldByInput = call.block.textTokens > 3 * (last?.textTokens ?? 0) + SHORT_INPUT_TOKENS;
  return isToldByInput ? { lines: [...input(), ...output.lines] } : output;
}

function contentOf(session: Session, places: readonly Place[], room: number): Content {
  if (!places.length) return noContent();
  const text = withRelativePaths(session, places.map((place) => outputOf(session, place)).join("\n"));
  const { lines, whole } = outputContent(text, room), { task, digest, stubbed } = places.at(-1)!.block;
  return task !== undefined || digest === MISSING_DIGEST || stubbed ? { lines } : { lines, whole };
}

/** A budget tries many rooms. Each is rounded up to a power of two, so that a content never depends on earlier tries. */
function remembering(content: (room: number) => Content): (room: number) => Content {
  const contents: Content[] = [];
  return (room) => {
    const power = Math.min(20, Math.ceil(Math.log2(Math.max(room, 64))));
    return contents[power] ??= content(2 ** power);
  };
}
