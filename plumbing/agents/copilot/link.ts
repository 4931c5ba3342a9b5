import type { Block } from "../../model/block.ts";
import { placesOf } from "../../model/bodies.ts";
import type { Demands } from "../../model/demands.ts";
import { type Fault, faultAt } from "../../model/fault.ts";
import type { Linked, Revision } from "../../model/format.ts";
import type { Session } from "../../model/session.ts";
import { isClaude } from "../../tokens/rates.ts";
import { missingFields, missingHeader, refusals } from "../shared/faults.ts";
import type { CopilotMessage, Facts } from "./describe.ts";
import { isSkillReference } from "./held.ts";
import type { LineKind } from "./kinds.ts";
import { type Owner, ownersOf } from "./owners.ts";
import { withOpenTodos } from "./todos.ts";

/** What `link` works out, for the writer. */
export interface Links {
  readonly window: SentWindow;
  /** The events that hold an image or a skill's text, by its name. */
  readonly holders: ReadonlyMap<string, CopilotMessage>;
  /** For a trace or a subagent's event, the call of the session's own that it belongs to. */
  readonly owners: ReadonlyMap<CopilotMessage, Owner>;
}

export type CopilotSession = Session<Facts, Links>;

/** The client reads events in file order. Their parents and times play no part. */
export function link(events: readonly CopilotMessage[]): Linked<Facts, Links> {
  const window = sentWindow(events), owners = ownersOf(events), holders = new Map<string, CopilotMessage>();
  const revisions = new Map<number, Revision<Facts>>();
  for (const event of events) {
    const { index, facts: { holds, names } } = event;
    if (holds && !holders.has(holds.name)) holders.set(holds.name, event);
    if (names) revisions.set(index, { blocks: sizedBlocks(event, holders) });
  }
  for (const { index, blocks } of window.repeated) {
    // The summary repeats what was typed, without its images and reminders.
    const typed = (revisions.get(index)?.blocks ?? blocks)
      .map((block, at) => ({ ...block, opaqueTokens: 0, textTokens: at ? 0 : block.textTokens, flaw: undefined }));
    revisions.set(index, { blocks: typed });
  }
  const thread = [...window.repeated, ...window.boundary, ...window.following].filter(({ blocks }) => blocks.length);
  for (const [index, blocks] of withOpenTodos(thread)) revisions.set(index, { blocks });
  const faults = [
    ...missingHeader(events, "other"),
    ...missingFields(events),
    ...missingSkills(events, holders),
    ...danglingThinking(thread),
    ...refusals(events, ({ facts }) => ["response", "compaction", "cleared"].includes(facts.kind)),
  ];
  return { thread, anchors: turnAnchors(events, owners), revisions, faults, links: { window, holders, owners } };
}

/** The client sends ids and names as they are, and moves each result to its call. */
export function demands({ about: { model = "" } }: CopilotSession): Demands {
  return isClaude(model)
    ? { api: "messages", callId: /^[\w-]+$/, result: "after-call" }
    : { callId: /./, result: "after-call" };
}

const IN_TURN = new Set<LineKind>([
  "prompt",
  "aside",
  "response",
  "result",
  "skill",
  "step-start",
  "step-end",
  "remark",
  "trace",
  "hook",
  "subagent",
]);

/** By index: the index of the prompt that caused the event. Settings, summaries and logs have none. */
function turnAnchors(
  events: readonly CopilotMessage[],
  owners: ReadonlyMap<CopilotMessage, Owner>,
): (number | null)[] {
  const anchors = new Array<number | null>(events.length).fill(null);
  let current: number | null = null, awaitsAnswer = false, earlyHooks: number[] = [];
  for (const event of events) {
    const { index, facts: { kind, steers, seesPrompt } } = event;
    if (kind === "cleared") current = null;
    if (!IN_TURN.has(kind)) continue;
    const isPrompt = kind === "prompt", isSpeech = isPrompt || kind === "response";
    if ((isPrompt && !steers) || (isSpeech && current === null)) current = index;
    // A subagent in the background runs on into later turns.
    const call = owners.get(event)?.events[0];
    anchors[index] = call && call.index < index ? anchors[call.index] : current;
    if (seesPrompt && !awaitsAnswer) earlyHooks.push(index);
    if (!isSpeech) continue;
    if (isPrompt) { for (const hook of earlyHooks) anchors[hook] = current; }
    earlyHooks = [];
    awaitsAnswer = isPrompt;
  }
  return anchors;
}

/** `holders` has the first event that holds each image and skill. */
function missingSkills(events: readonly CopilotMessage[], holders: ReadonlyMap<string, CopilotMessage>): Fault[] {
  const message = "no earlier line has the text of the skill that it names";
  return events
    .filter(({ index, type, facts }) =>
      isSkillReference(type) && (holders.get(facts.names![0]!)?.index ?? Infinity) > index
    )
    .map(({ index }) => ({ code: "missing-field", severity: "error", index, message }));
}

function danglingThinking(thread: readonly CopilotMessage[]): Fault[] {
  const isOnlyThinking = ({ blocks: [first, second] }: CopilotMessage): boolean =>
    first.kind === "thinking" && !second && first.textTokens > 0;
  return placesOf(thread.filter(isOnlyThinking))
    .map((place) => faultAt(place, "dangling-thinking", "error", "the response holds nothing but thinking"));
}

/** An event's blocks, with the size of what it only names. */
function sizedBlocks(event: CopilotMessage, holders: ReadonlyMap<string, CopilotMessage>): Block[] {
  const held = event.facts.names!.map((name) => holders.get(name ?? "")?.facts.holds?.block);
  if (isSkillReference(event.type)) {
    const more = held[0]?.textTokens ?? 0;
    return event.blocks.map((block) => ({ ...block, textTokens: block.textTokens + more, text: undefined }));
  }
  return event.blocks.map((block) => {
    const image = block.kind === "image" ? held.shift() : undefined;
    return image ? { ...image, callId: block.callId } as Block : block;
  });
}

/** The events that a resume sends, in that order. */
export interface SentWindow {
  /** What the last compaction repeats from before it: every prompt, and the latest skill. */
  readonly repeated: readonly CopilotMessage[];
  /** The event that cleared the context, if one did, or else the last compaction's start and its summary. */
  readonly boundary: readonly CopilotMessage[];
  /** The conversation from there on. */
  readonly following: readonly CopilotMessage[];
  /** The index of the first event that is not summarised. */
  readonly from: number;
}

const SENT = new Set<LineKind>(["prompt", "aside", "response", "result"]);

function sentWindow(events: readonly CopilotMessage[]): SentWindow {
  const last = (kind: LineKind, before = events.length): number =>
    events.findLastIndex(({ facts }, at) => facts.kind === kind && at < before);
  const sentFrom = (from: number): CopilotMessage[] => events.slice(from).filter(({ facts }) => SENT.has(facts.kind));
  const cleared = last("cleared"), summary = last("compaction");
  if (summary <= cleared) {
    const boundary = cleared < 0 ? [] : [events[cleared]];
    return { repeated: [], boundary, following: sentFrom(cleared + 1), from: cleared + 1 };
  }
  // A compaction runs in the background, and keeps what was said meanwhile.
  const start = last("compaction-start", summary), hasStart = start > Math.max(cleared, last("compaction", summary));
  const from = hasStart ? unansweredAt(events, start) : summary;
  const earlier = events.slice(cleared + 1, from), skill = earlier.findLast(({ facts }) => facts.kind === "skill");
  return {
    repeated: earlier.filter((event) => event.facts.outlivesCompaction || event === skill),
    boundary: hasStart ? [events[start], events[summary]] : [events[summary]],
    following: sentFrom(from),
    from,
  };
}

/** The position of the response whose calls were still running at `start`, or else `start`. */
function unansweredAt(events: readonly CopilotMessage[], start: number): number {
  const answered = new Set<string | undefined>();
  for (let at = start - 1; at >= 0; at--) {
    const { facts: { kind }, blocks } = events[at];
    if (kind === "prompt" || kind === "compaction" || kind === "cleared") break;
    if (kind === "result") answered.add(blocks[0].callId);
    if (kind !== "response") continue;
    const running = blocks.filter(({ kind, callId }) => kind === "call" && !answered.has(callId));
    const ends = ({ facts, blocks: [result] }: CopilotMessage): boolean =>
      facts.kind === "result" && running.some(({ callId }) => callId === result.callId);
    return events.slice(start).some(ends) ? at : start;
  }
  return start;
}
