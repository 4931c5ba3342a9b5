import type { Block, Part } from "../../model/block.ts";
import type { Demands } from "../../model/demands.ts";
import type { Fault } from "../../model/fault.ts";
import type { Linked, Revision } from "../../model/format.ts";
import { UNREADABLE } from "../../model/session.ts";
import { isClaude } from "../../tokens/rates.ts";
import { refusals } from "../shared/faults.ts";
import type { Facts, LineKind, OpenCodeMessage, OpenCodeSession } from "./describe.ts";

/** What 2.x sends of each result that a compaction keeps. */
const RETOLD_RESULT_CHARACTERS = 1250;
const RETOLD_RESULT_TOKENS = 330;

const NEVER_SENT = new Set<LineKind>(["header", "skipped", "unfinished"]);
const WAS_ANSWERED = new Set<LineKind>(["response", "summary", "compaction"]);
const IN_NO_TURN = new Set<LineKind>(["header", "compaction", "summary", "instructions"]);

export function link(messages: readonly OpenCodeMessage[]): Linked<Facts, undefined> {
  const revisions = new Map<number, Revision<Facts>>(), reverted = revertedFrom(messages);
  for (const { index } of messages.slice(reverted)) revisions.set(index, { undone: true, fixed: false });
  const standing = messages.slice(0, reverted).filter(({ type, facts }) =>
    type !== UNREADABLE && !NEVER_SENT.has(facts.kind)
  );
  const answered = new Set(standing.flatMap(({ facts }) => facts.answers ?? []));
  const isComplete = ({ id, facts }: OpenCodeMessage): boolean =>
    facts.kind === "compaction" && (facts.version === 2 || answered.has(id ?? ""));
  for (const message of standing) {
    if (message.facts.kind === "compaction" && !isComplete(message)) revisions.set(message.index, { fixed: false });
  }
  const { thread, faults } = afterCompaction(standing, standing.findLastIndex(isComplete), messages, revisions);
  faults.push(...refusals(messages.slice(0, reverted), ({ facts }) => WAS_ANSWERED.has(facts.kind)));
  const usageIsForeign = reverted < messages.length;
  return { thread, anchors: turnAnchors(messages), revisions, usageIsForeign, faults, links: undefined };
}

/** The index from which the next prompt deletes all messages. */
function revertedFrom(messages: readonly OpenCodeMessage[]): number {
  const reverts = messages[0]?.facts.reverts;
  return (reverts === undefined ? undefined : messages.find(({ id }) => id === reverts)?.index) ?? messages.length;
}

/** What is sent of `standing` after the compaction at `at`: its summary, the messages that it kept, and later ones. */
function afterCompaction(
  standing: OpenCodeMessage[],
  at: number,
  messages: readonly OpenCodeMessage[],
  revisions: Map<number, Revision<Facts>>,
): { thread: OpenCodeMessage[]; faults: Fault[] } {
  if (at < 0) return { thread: standing, faults: [] };
  const { id, index, facts: { keeps, version } } = standing[at], later = standing.slice(at);
  if (keeps === undefined) return { thread: later, faults: [] };
  const first = messages.find((message) => message.id === keeps && message.index <= index);
  // 1.x looks for it back to the start, and sends all that it passes.
  if (!first && version === 1) return { thread: standing, faults: [] };
  if (!first) {
    const message = `the compaction keeps the messages from ${keeps}, which is not there`;
    return { thread: later, faults: [{ code: "missing-kept-line", severity: "error", index, message }] };
  }
  let kept = standing.slice(0, at).filter((message) => message.index >= first.index);
  if (version === 2) {
    kept = kept.filter(({ facts: { kind } }) => kind !== "compaction" && kind !== "instructions");
    for (const message of kept) revisions.set(message.index, { blocks: message.blocks.map(retold) });
  }
  const summaryEnd = version === 2 ? 1 : later.findIndex(({ facts }) => facts.answers === id) + 1;
  return { thread: later.slice(0, summaryEnd).concat(kept, later.slice(summaryEnd)), faults: [] };
}

/** 2.x sends the messages that a compaction keeps as plain text, without thinking and images. */
function retold(block: Block): Block {
  if (block.kind === "result") return { ...block, textTokens: Math.min(block.textTokens, RETOLD_RESULT_TOKENS) };
  if (block.kind !== "thinking" && block.kind !== "image") return block;
  return { ...block, textTokens: 0, opaqueTokens: 0, flaw: undefined };
}

/** What a compaction keeps lies before it in the file. */
export function longestResultAt(
  { thread: [first] }: OpenCodeSession,
  { index, facts }: OpenCodeMessage,
): number | undefined {
  return facts.version === 2 && index < first.index ? RETOLD_RESULT_CHARACTERS : undefined;
}

function turnAnchors(messages: readonly OpenCodeMessage[]): (number | null)[] {
  let anchor: number | null = null;
  return messages.map(({ index, type, role, fixed, facts: { kind } }) => {
    if (type === UNREADABLE || fixed || IN_NO_TURN.has(kind)) return null;
    if (kind === "prompt" || (anchor === null && role === "assistant")) anchor = index;
    return anchor;
  });
}

/** A call holds its own result, and the client respells any id that the API would refuse. */
export function demands({ about: { model = "" } }: OpenCodeSession): Demands {
  const api = isClaude(model) ? "messages" : /^(gpt-5|o\d)/.test(model) ? "responses" : undefined;
  return { api, callId: /./, result: "after-call" };
}

export function asSent(session: OpenCodeSession, message: OpenCodeMessage, parts: readonly Part[]): readonly Part[] {
  const { kind, version } = message.facts;
  if (version === 1 && kind === "compaction") return [...parts, { kind: "injected", text: "What did we do so far?" }];
  const longest = longestResultAt(session, message);
  return parts.map((part) => {
    const isPruned = version === 1 && kind === "response" && part.kind === "result" && part.unsent;
    if (isPruned) return { ...part, text: "[Old tool result content cleared]", unsent: false };
    if (longest === undefined) return part;
    // What a compaction keeps, 2.x retells as text.
    if (part.kind === "thinking" || part.kind === "image") return { ...part, unsent: true, opaqueTokens: 0 };
    const isCut = part.kind === "result" && !part.failed && part.text.length > longest;
    return isCut ? { ...part, text: `${part.text.slice(0, longest)}\n[truncated]` } : part;
  });
}
