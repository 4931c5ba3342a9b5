import { isLog } from "../../log/find_logs.ts";
import { blockText, placesOf } from "../../model/bodies.ts";
import { messageTokens } from "../../model/context_tokens.ts";
import { isVisible } from "../../model/describe_message.ts";
import type { Message, Place, Session } from "../../model/session.ts";
import { resultOf, stepAt } from "../../model/steps.ts";
import { grouped } from "../../model/text.ts";

/** The name of a reason to cut a message. */
export type TriggerId =
  | "high_token_cost"
  | "repeated_file_edit"
  | "user_correction_follows_up"
  | "tool_use_error_then_correction"
  | "long_drift_no_tool_calls";

/** One sign that a message is worth cutting. */
export interface Trigger {
  /** Which reason it is. */
  readonly id: TriggerId;
  /** About 1 for an ordinary sign. */
  readonly score: number;
  /** It goes to a model with `--llm`, so it never holds a shortened piece of the transcript. */
  readonly reason: string;
}

type Fired = readonly [Message, Trigger];

const HEAVY_TOKENS = 2000;
const EDITS_IN_A_ROW = 3;
const DRIFT_MESSAGES = 5;
/** A failure further back than this many steps is seldom what a correction is about. */
const RECENT_STEPS = 5;

/** Every trigger that fires, with the message that it fires on. */
export function findTriggers(session: Session): Fired[] {
  const live = session.thread.filter(({ live }) => live);
  // A log is pare's doing, and all that is left of the steps in it.
  const places = placesOf(live).filter((place) => !isInLog(session, place));
  const calls = places.filter(({ block }) => block.kind === "call");
  return [
    ...heavy(session, live, calls),
    ...repeatedEdits(session, calls),
    ...corrected(session, places),
    ...drifts(live),
  ];
}

function fired(message: Message, id: TriggerId, score: number, reason: string): Fired {
  return [message, { id, score: Math.round(score * 100) / 100, reason }];
}

function isInLog(session: Session, place: Place): boolean {
  const step = stepAt(session, place.message, place.at);
  return step !== undefined && isLog(step);
}

function hasFailed(session: Session, call: Place): boolean {
  return resultOf(stepAt(session, call.message, call.at)!)?.block.failed ?? false;
}

function* heavy(session: Session, live: readonly Message[], calls: readonly Place[]): Generator<Fired> {
  const latest = new Map(calls.map((call) => [call.block.target, call]));
  const lastSpoken = live.findLast(isVisible)?.index ?? -1;
  for (const message of live) {
    const tokens = messageTokens(session, message);
    if (tokens < HEAVY_TOKENS || placesOf([message]).some((place) => isInLog(session, place))) continue;
    if (message.role !== "assistant" && !message.blocks.some(({ kind }) => kind === "result")) continue;
    const [factor, remark] = message.index > lastSpoken
      ? [0.3, ", but the agent is still working with it"]
      : staleness(session, message, latest);
    const score = factor * (1 + 0.4 * Math.log2(tokens / HEAVY_TOKENS));
    yield fired(message, "high_token_cost", score, `takes ${grouped(tokens)} tokens of context${remark}`);
  }
}

/** How much more or less readily than its weight says a heavy message can go, and why. */
function staleness(session: Session, message: Message, latest: ReadonlyMap<unknown, Place>): [number, string] {
  const call = message.blocks.map((_, at) => stepAt(session, message, at)?.call).find(Boolean);
  const uses = [call?.block.use, ...message.blocks.map(({ use }) => use)];
  if (uses.includes("reply")) return [0.3, ", but holds the user's own words"];
  if (uses.includes("load")) return [0.3, ", but loads a tool or a skill"];
  if (uses.includes("plan") || uses.includes("tasks")) return [0.3, ", but is a plan"];
  if (uses.includes("delegate")) return [0.5, ", but is a subagent's brief or report"];
  if (!call) {
    return message.blocks.some(({ kind }) => kind === "answer") ? [0.5, ", but is an answer to the user"] : [0.7, ""];
  }
  if (hasFailed(session, call)) return [1.3, ", and the call failed"];
  // A bare word may be any argument. A path or a command is what a call is about.
  const isPathOrCommand = /[./\\ ]/.test(call.block.target ?? "");
  const later = isPathOrCommand ? latest.get(call.block.target) : undefined;
  if (!later || later.message === call.message) return [1, ""];
  const again = later.block.use === "edit" ? "changes the same file" : "has the same target";
  return [1.2, `, and @${later.message.index} ${again}`];
}

function* repeatedEdits(session: Session, calls: readonly Place[]): Generator<Fired> {
  const edits = calls.filter(({ block }) => block.use === "edit" && block.target);
  for (const run of runsOf(edits, ({ block }) => block.target)) {
    if (run.length < EDITS_IN_A_ROW) continue;
    const span = `@${run[0].message.index}-${run.at(-1)!.message.index}`;
    for (const [at, edit] of run.entries()) {
      // Most such runs are ordinary work, and the last edit is the one that stands.
      const failed = hasFailed(session, edit), score = failed ? 1.2 : at === run.length - 1 ? 0.3 : 0.6;
      const reason = `${failed ? "failed " : ""}edit ${at + 1} of ${run.length} in a row to one file (${span})`;
      yield fired(edit.message, "repeated_file_edit", score, reason);
    }
  }
}

function* corrected(session: Session, places: readonly Place[]): Generator<Fired> {
  let replies: Place[] = [];
  for (const place of places) {
    const { kind } = place.block;
    if (kind === "answer" || kind === "call") replies.push(place);
    if (kind !== "prompt" || !replies.length) continue;
    const last = replies.at(-1)!;
    const asked = last.block.kind === "answer" && /[?？]\W{0,3}$/.test(blockText(session, last).slice(-8));
    const correction = findCorrection(blockText(session, place), asked);
    if (correction) yield* correctedBy(session, replies, place.message, correction);
    replies = [];
  }
}

function* correctedBy(
  session: Session,
  replies: readonly Place[],
  prompt: Message,
  { phrase, weight }: Correction,
): Generator<Fired> {
  const says = `the next prompt (@${prompt.index}) says "${phrase}"`;
  yield fired(replies.at(-1)!.message, "user_correction_follows_up", 0.6 + weight, says);
  for (const call of replies.filter(({ block }) => block.kind === "call").slice(-RECENT_STEPS)) {
    if (!hasFailed(session, call)) continue;
    yield fired(call.message, "tool_use_error_then_correction", 0.7 + weight, `the call failed, and ${says}`);
  }
}

function* drifts(live: readonly Message[]): Generator<Fired> {
  const speaks = ({ blocks }: Message): boolean => blocks.some(({ kind }) => kind === "answer");
  const interrupts = ({ blocks }: Message): boolean =>
    blocks.some(({ kind, use }) => kind === "call" || kind === "prompt" || use === "note");
  const telling = live.filter((message) => speaks(message) || interrupts(message));
  // pare 0.1 took the calls from between a turn's narration, and listed them in one note after it.
  const listed = new Set(live.filter(({ blocks }) => blocks.some(({ use }) => use === "note")).map(({ turn }) => turn));
  for (const run of runsOf(telling, interrupts)) {
    if (run.length < DRIFT_MESSAGES || interrupts(run[0]) || listed.has(run[0].turn)) continue;
    const span = `@${run[0].index}-${run.at(-1)!.index}`;
    const reason = `one of ${run.length} assistant messages in a row without a call (${span})`;
    for (const message of run) yield fired(message, "long_drift_no_tool_calls", 0.9, reason);
  }
}

/** Splits a list wherever the key changes. */
function runsOf<T>(items: readonly T[], keyOf: (item: T) => unknown): T[][] {
  const runs: T[][] = [];
  for (const [at, item] of items.entries()) {
    if (at > 0 && keyOf(item) === keyOf(items[at - 1])) runs.at(-1)!.push(item);
    else runs.push([item]);
  }
  return runs;
}

/** A phrase with which a prompt turns down what came before. */
interface Correction {
  /** Always a match of the lists below, so it holds nothing else of the transcript. */
  readonly phrase: string;
  /** From 0 to 1. */
  readonly weight: number;
}

/** People correct first and explain afterwards. Further on, the same words are part of a task or of a paste. */
const OPENING_LENGTH = 300;
const READ_LENGTH = 20_000;

const PASTED = [
  /(```|~~~)[^]*?(?:\1|$)/g,
  /<([a-z][\w-]{0,40})(?: [^>\n]{0,200})?>[^]*?<\/\1>/gi,
  // Lines that are indented, quoted, commented out or shaped like code or a log.
  /^(?: {4}|\t| *(?:>|\/\/|\/?\*|#|\$ |\w*error:|\[?\d\d[\d:-]{3})).*|^.*[;{}] *$/gim,
  /`[^`\n]*`|"[^"\n]*"|“[^”\n]{0,200}”|「[^」\n]{0,200}」/g,
];

const CLAUSE_START = String.raw`(?<=^|[.!?,;:\n] {0,2}|\b(?:but|please|just|ok|okay|let's|so|and) )`;
const anywhere = (phrases: string): RegExp => new RegExp(String.raw`\b(?:${phrases})\b`);
const startingClause = (phrases: string): RegExp => new RegExp(String.raw`${CLAUSE_START}(?:${phrases})\b`);

const PLAIN: readonly [weight: number, phrase: RegExp][] = [
  [1, anywhere("(?:that|this|it)(?:'s| is| was) (?:all |still |just )?(?:wrong|incorrect|not (?:right|correct|it))")],
  [1, anywhere("not what i (?:asked|meant|wanted|said|want)|i didn't (?:ask|say|mean)|you (?:misunderstood|broke)")],
  [1, anywhere("(?:try|use|take) (?:a different|another) (?:approach|way)|wrong (?:approach|direction|file|place)")],
  [1, startingClause("(?:revert|undo|scrap|scratch|forget) (?:that|this|it|those|these)|start over|never ?mind")],
  [
    1,
    /不对(?!称|齐|外|应|等)|(?<!没|出|报|不)错了|不是这样|不是我(?:想)?要的|换个(?:思路|方法|方式|方案)|重新来|重来|撤销(?:刚才|这|吧)|改回去/,
  ],
  [0.8, anywhere("(?:that|this|it|still) (?:still )?(?:doesn't|didn't|does not|did not|isn't|is not) work(?:ing)?")],
  [0.8, anywhere("still (?:not working|broken|wrong|fails|failing|the same)|(?:that|this) (?:didn't|did not) help")],
  [
    0.8,
    startingClause(
      "(?:don't|do not) do (?:that|this)|that's not|why did you|i (?:said|meant|told you)|wrong(?=[.,!]|$)",
    ),
  ],
  [0.8, /还是不行|还是报错|不行(?![吗么])|别这样|不要这样|算了(?=[，。,.！!吧\s]|$)/],
];

/** These may also be the answer to a question, and count only as a prompt's first words. */
const CURT: readonly [weight: number, phrase: RegExp][] = [
  [0.7, /^(?:no(?= *(?:[,.!;:—–-]|$)| (?:no|that|this|don't|not|i|you|we|use|wait)\b)|nope\b|stop(?=[,.!]|$))/],
  [0.7, /^(?:不是?(?=[，。,.！!\s]|$)|等等|停(?=[，。,.！!]|$))/],
  [0.4, /^(?:actually\b|wait(?=[,.!]| no\b)|hold on\b|try again\b|其实)/],
];

/** The correction that a prompt opens with, in English or Chinese. Pasted and quoted text does not count. */
export function findCorrection(prompt: string, answersQuestion = false): Correction | undefined {
  const own = PASTED.reduce((text, pasted) => text.replace(pasted, ""), prompt.slice(0, READ_LENGTH));
  const opening = own.trimStart().slice(0, OPENING_LENGTH).trimEnd().toLowerCase().replaceAll("’", "'");
  for (const [weight, pattern] of answersQuestion ? PLAIN : [...PLAIN, ...CURT]) {
    const phrase = pattern.exec(opening)?.[0];
    if (phrase) return { phrase, weight };
  }
}
