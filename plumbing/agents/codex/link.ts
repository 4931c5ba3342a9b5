import { withKind } from "../../model/block.ts";
import type { Fault, FaultCode, Severity } from "../../model/fault.ts";
import type { Linked, Revision } from "../../model/format.ts";
import { type About, FORGOTTEN, type Session } from "../../model/session.ts";
import { missingHeader } from "../shared/missing_header.ts";
import { refusals } from "../shared/refusals.ts";
import { missingFields } from "../shared/required_fields.ts";
import type { Copies } from "./copies.ts";
import type { CodexMessage, Facts } from "./describe.ts";
import { historyOf } from "./history.ts";

export interface Links {
  /** Found when first needed, by `copiesOf`. */
  copies?: Copies;
}

export type CodexSession = Session<Facts, Links>;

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
  const faults = faultsOf(messages, thread, stranded);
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
    if (anchor) { for (const line of lines) anchors[line.index] = anchor.index; }
  }
  return anchors;
}

function belongsToTurn({ fixed, facts: { kind, turnId }, blocks }: CodexMessage): boolean {
  if (fixed || kind === "rollback" || blocks[0]?.use === "summary") return false;
  return kind !== "other" || turnId !== undefined;
}

function lineFault(
  { index }: CodexMessage,
  code: FaultCode,
  severity: Severity,
  message: string,
  block?: number,
): Fault {
  return { code, severity, index, block, message };
}

/** The damage that is particular to rollouts. */
function faultsOf(
  messages: readonly CodexMessage[],
  thread: readonly CodexMessage[],
  skipped: readonly CodexMessage[],
): Fault[] {
  const header = messages.find(({ facts }) => facts.header);
  return [
    ...missingHeader(messages, "other"),
    ...header ? [...missingFields([header]), ...missingProvider(header), ...missingOrdinals(header, messages)] : [],
    ...missingBase(messages),
    ...skipped.map((line) => lineFault(line, "missing-timestamp", "error", "the line has no timestamp")),
    ...danglingThinking(thread),
    ...repeatedIds(thread),
    ...refusals(
      messages,
      ({ role, facts }) => role === "assistant" || /^(?:compaction|summary|rollback)$/.test(facts.kind),
    ),
  ];
}

function missingProvider(line: CodexMessage): Fault[] {
  const { hasProvider, version } = line.facts.header!;
  if (hasProvider) return [];
  if (line.facts.bare) {
    return [
      lineFault(line, "missing-provider", "error", "the file is in Codex's first format, which it no longer reads"),
    ];
  }
  // Versions before 0.50 never wrote the field, so its absence is no damage, though the terminal UI wants it too.
  const severity = /^0\.[0-4]?\d\./.test(version) ? "warning" : "error";
  return [lineFault(line, "missing-provider", severity, "the header has no model_provider")];
}

/** Codex numbers on from the last line, so only there is a missing ordinal fatal. */
function missingOrdinals(header: CodexMessage, messages: readonly CodexMessage[]): Fault[] {
  if (!header.facts.header!.paginated) return [];
  const records = messages.filter(({ timestamp }) => timestamp !== null);
  const lacking = records.filter(({ facts }) => facts.ordinal === undefined);
  if (!lacking.length) return [];
  const severity = lacking.at(-1) === records.at(-1) ? "error" : "warning";
  const what = lacking.length === 1 ? "the line has" : `${lacking.length} lines from here on have`;
  return [lineFault(lacking[0], "missing-ordinal", severity, `${what} no ordinal`)];
}

/** Where a base was found, its lines follow the header, and their ordinals are below the one at which it ends. */
function missingBase(messages: readonly CodexMessage[]): Fault[] {
  return messages.slice(0, 2).flatMap((line, at) => {
    const base = line.facts.header?.base, next = messages[at + 1]?.facts.ordinal ?? Infinity;
    if (!base || base.ordinal <= 1 || next < base.ordinal) return [];
    const message = `the history before this file is in rollout-…${base.id}.jsonl, which is missing or cut short`;
    return [lineFault(line, "missing-base", "error", message)];
  });
}

/** The API refuses two items with one id. Reasoning is of no use without its id, so a second copy of that must go. */
function repeatedIds(thread: readonly CodexMessage[]): Fault[] {
  const seen = new Set<string>(), faults: Fault[] = [];
  for (const line of thread) {
    if (!line.id?.includes("_") || !line.blocks.length) continue;
    const code = line.blocks[0].kind === "thinking" ? "bad-signature" : "bad-item-id";
    if (seen.has(line.id)) faults.push(lineFault(line, code, "error", `an earlier item has the id ${line.id} too`, 0));
    seen.add(line.id);
  }
  return faults;
}

/** An interrupt leaves reasoning that leads to nothing, and Codex sends it as it is. */
function danglingThinking(thread: readonly CodexMessage[]): Fault[] {
  const sent = thread.filter(({ blocks }) => blocks.length);
  return sent.filter(({ blocks, role }, at) =>
    role === "assistant" && blocks[0].kind === "thinking" && sent[at + 1]?.role !== "assistant"
  ).map((line) => lineFault(line, "dangling-thinking", "warning", "the reasoning leads to no answer or call", 0));
}
