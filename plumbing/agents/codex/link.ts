import { withKind } from "../../model/block.ts";
import type { Fault } from "../../model/fault.ts";
import type { Linked, Revision } from "../../model/format.ts";
import { type About, FORGOTTEN, type Session } from "../../model/session.ts";
import { missingFields, missingHeader, refusals } from "../shared/faults.ts";
import type { Copies } from "./copies.ts";
import type { CodexMessage, Facts, LineKind } from "./describe.ts";
import { historyOf } from "./history.ts";

export interface Links {
  /** Found when first needed, by `copiesOf`. */
  copies?: Copies;
}

export type CodexSession = Session<Facts, Links>;

const ENDS_REFUSAL = new Set<LineKind>(["compaction", "summary", "rollback"]);

type Revise = (line: CodexMessage, revision: Revision<Facts>) => void;

export function link(described: readonly CodexMessage[], about: About): Linked<Facts, Links> {
  // Each step below sees what those before it have revised, in a copy of the list.
  const messages = [...described], revisions = new Map<number, Revision<Facts>>();
  // No later step reads responses or prices, so those need no copy of their line.
  const addRevision: Revise = ({ index }, revision) => revisions.set(index, { ...revisions.get(index), ...revision });
  const revise: Revise = (line, revision) => {
    addRevision(line, revision);
    messages[line.index] = { ...line, ...revision };
  };
  resolvePrompts(described, revise);
  const { thread, undone } = historyOf(messages);
  for (const line of undone.flat()) if (line.type !== FORGOTTEN) revise(line, { fixed: false, undone: true });
  groupResponses(messages, addRevision);
  price(messages, about, addRevision);
  // Codex skips a line without a timestamp.
  const stranded = thread.filter(({ timestamp, facts }) => timestamp === null && !facts.bare);
  const header = messages.find(({ facts }) => facts.header);
  const faults = [
    ...missingHeader(messages, "other"),
    ...header ? [...missingFields([header]), ...missingProvider(header), ...missingOrdinals(header, messages)] : [],
    ...missingBase(messages),
    ...stranded.map(missingTimestamp),
    ...danglingThinking(thread),
    ...repeatedIds(thread),
    ...refusals(messages, ({ role, facts }) => role === "assistant" || ENDS_REFUSAL.has(facts.kind)),
  ];
  return { thread, stranded, anchors: turnAnchors(messages), revisions, faults, links: {} };
}

/** A user message is a prompt if an event shows it as one. That decides where its text does not. */
function resolvePrompts(messages: readonly CodexMessage[], revise: Revise): void {
  if (!messages.some(({ facts }) => facts.shows === "prompt")) return;
  for (const line of messages) {
    if (!line.facts.ambiguous) continue;
    const [next, after] = messages.slice(line.index + 1, line.index + 3);
    const typed = (next?.blocks[0]?.use === "note" ? after : next)?.facts.shows === "prompt";
    if (typed === (line.facts.kind === "prompt")) continue;
    revise(line, {
      facts: { ...line.facts, kind: typed ? "prompt" : "item", ambiguous: false },
      blocks: line.blocks.map((block) => withKind(block, typed ? "prompt" : "injected")),
      role: "user",
      fixed: false,
    });
  }
}

/** A response is a run of the model's items, with only events between them. */
function groupResponses(messages: readonly CodexMessage[], revise: Revise): void {
  let response: string | null = null;
  for (const line of messages) {
    if (line.role === "assistant") {
      response ??= String(line.index);
      revise(line, { response });
    } else if (line.role !== "system" || line.facts.kind === "start") response = null;
  }
}

/** Encrypted reasoning costs what the next counter reports, and a long result no more than what is left of it. */
function price(messages: readonly CodexMessage[], { model = "" }: About, revise: Revise): void {
  const reprice = (line: CodexMessage, cost: { textTokens: number } | { opaqueTokens: number }): void =>
    revise(line, { blocks: line.blocks.with(0, { ...line.blocks[0], ...cost }) });
  const resent = keepsReasoning(model);
  let thinking: CodexMessage | undefined;
  for (const line of messages) {
    const { count, kind } = line.facts, first = line.blocks[0];
    if (line.role === "assistant" && first?.kind === "thinking") thinking = line;
    else if (count === undefined) continue;
    else if (line.role === "tool" && first?.textTokens > count) reprice(line, { textTokens: count });
    else if (kind === "usage" && thinking) {
      if (resent && !thinking.blocks[0].opaqueTokens) reprice(thinking, { opaqueTokens: count });
      thinking = undefined;
    }
  }
}

/** Up to GPT-5.5, the API leaves out the reasoning of earlier turns, which after a resume is all of it. */
function keepsReasoning(model: string): boolean {
  const [, major = 0, minor = 0] = /^gpt-(\d+)(?:\.(\d+))?/.exec(model) ?? [];
  return Number(major) > 5 || (Number(major) === 5 && Number(minor) > 5);
}

/** What lies between one `task_started` and the next, or between two prompts where there are no such events. */
interface Span {
  readonly lines: CodexMessage[];
  /** A prompt that comes now was typed during the turn. */
  open: boolean;
}

/** By index: the index of the line's anchor. A span with no conversation, a manual compaction, is no turn. */
function turnAnchors(messages: readonly CodexMessage[]): (number | null)[] {
  const spans: Span[] = [], named = new Map<string | undefined, Span>();
  for (const line of messages) {
    const { kind, turnId } = line.facts;
    if (kind === "start" || (kind === "prompt" && !spans.at(-1)?.open)) {
      spans.push({ lines: [], open: kind === "start" });
    }
    if (kind === "start" && turnId !== undefined) named.set(turnId, spans.at(-1)!);
    // The event of a background command can come after its turn has ended.
    const span = named.get(turnId) ?? spans.at(-1);
    if (span && kind === "end") span.open = false;
    if (belongsToTurn(line)) span?.lines.push(line);
  }
  const anchors = new Array<number | null>(messages.length).fill(null);
  for (const { lines } of spans) {
    const anchor = lines.find(({ facts }) => facts.kind === "prompt") ?? lines.find(({ blocks }) => blocks.length);
    for (const line of lines) anchors[line.index] = anchor?.index ?? null;
  }
  return anchors;
}

function belongsToTurn({ fixed, facts: { kind, turnId }, blocks }: CodexMessage): boolean {
  if (fixed || kind === "rollback" || blocks[0]?.use === "summary") return false;
  return kind !== "other" || turnId !== undefined;
}

function missingTimestamp({ index }: CodexMessage): Fault {
  return { code: "missing-timestamp", severity: "error", index, message: "the line has no timestamp" };
}

function missingProvider({ index, facts }: CodexMessage): Fault[] {
  const { hasProvider, version } = facts.header!;
  if (hasProvider) return [];
  // Versions before 0.50 never wrote the field, so its absence is no damage, though the terminal UI wants it too.
  const severity = /^0\.[0-4]?\d\./.test(version) ? "warning" : "error";
  const message = facts.bare
    ? "the file is in Codex's first format, which it no longer reads"
    : "the header has no model_provider";
  return [{ code: "missing-provider", severity, index, message }];
}

/** Codex numbers on from the last line, so only there is a missing ordinal fatal. */
function missingOrdinals(header: CodexMessage, messages: readonly CodexMessage[]): Fault[] {
  if (!header.facts.header!.paginated) return [];
  const records = messages.filter(({ timestamp }) => timestamp !== null);
  const lacking = records.filter(({ facts }) => facts.ordinal === undefined);
  if (!lacking.length) return [];
  const severity = lacking.at(-1) === records.at(-1) ? "error" : "warning";
  const what = lacking.length === 1 ? "the line has" : `${lacking.length} lines from here on have`;
  return [{ code: "missing-ordinal", severity, index: lacking[0].index, message: `${what} no ordinal` }];
}

/** Where a base was found, its lines follow the header, and their ordinals are below the one at which it ends. */
function missingBase(messages: readonly CodexMessage[]): Fault[] {
  return messages.slice(0, 2).flatMap((line, at): Fault[] => {
    const base = line.facts.header?.base, next = messages[at + 1]?.facts.ordinal ?? Infinity;
    if (!base || base.ordinal <= 1 || next < base.ordinal) return [];
    const message = `the history before this file is in rollout-…${base.id}.jsonl, which is missing or cut short`;
    return [{ code: "missing-base", severity: "error", index: line.index, message }];
  });
}

/** The API refuses two items with one id. Reasoning is of no use without its id, so a second copy of that must go. */
function repeatedIds(thread: readonly CodexMessage[]): Fault[] {
  const seen = new Set<string>(), faults: Fault[] = [];
  for (const { index, id, blocks } of thread) {
    if (!id?.includes("_") || !blocks.length) continue;
    if (seen.has(id)) {
      const code = blocks[0].kind === "thinking" ? "bad-signature" : "bad-item-id";
      faults.push({ code, severity: "error", index, block: 0, message: `an earlier item has the id ${id} too` });
    }
    seen.add(id);
  }
  return faults;
}

/** An interrupt leaves reasoning that leads to nothing, and Codex sends it as it is. */
function danglingThinking(thread: readonly CodexMessage[]): Fault[] {
  const sent = thread.filter(({ blocks }) => blocks.length), message = "the reasoning leads to no answer or call";
  return sent.filter(({ blocks, role }, at) =>
    role === "assistant" && blocks[0].kind === "thinking" && sent[at + 1]?.role !== "assistant"
  ).map(({ index }) => ({ code: "dangling-thinking", severity: "warning", index, block: 0, message }));
}
