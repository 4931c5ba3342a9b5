import { PareError } from "../../errors.ts";
import type { Json } from "../../jsonl/json.ts";
import type { Block } from "../../model/block.ts";
import { blockTokens, contextTokens } from "../../model/context_tokens.ts";
import type { History, HistoryLine, Remains } from "../../model/extension.ts";
import { isChanged, isRemoved } from "../../model/plan.ts";
import { buildRows, type Row, summaryRows } from "./build_rows.ts";
import { type ClaudeMessage, type Facts, isTyped } from "./describe.ts";
import { type HeldRow, heldRows, linesByRow } from "./held_rows.ts";
import { comesAgain, linesWorthKeeping, type Restored, restoredBy } from "./leftovers.ts";
import type { ClaudeSession, Links } from "./link.ts";

/** A row stays the client's own although followers that a fork would lose come with it, up to this many tokens. */
const TOLERATED_TOKENS = 100;

/** The rows that a compaction hands to the client. */
export function historyRows(remains: Remains<Facts, Links>, held: Json): History {
  const { source, fork, summary } = remains, rows = heldRows(held), groups = linesByRow(source, rows);
  if (rows.length && (!groups.size || source.thread.some((line) => isTyped(line) && !groups.has(line.id)))) {
    throw new PareError("not-held", `${source.path} is not the conversation that Claude Code holds`);
  }
  const unwritten = new UnwrittenRows(source, rows), brought = new Set<ClaudeMessage | undefined>();
  const [first] = groups.values();
  const { lines, keepsHandle } = keptLines(remains, [...groups.values()], restoredBy(held));
  const bringsOpening = first && lines.some(({ origin }) => origin === first[0]) && keepsHandle(first);
  const messages: Row[] = summary === undefined ? [] : summaryRows(summary);
  let tokens = 0;
  for (const line of lines) {
    const { origin, message } = line, group = origin && groups.get(origin.id);
    if (brought.has(origin) || (origin && !group && bringsOpening && first.includes(origin))) continue;
    if (origin && message.blocks[0]?.kind !== "result") messages.push(...unwritten.takeBefore(origin));
    if (group && keepsHandle(group)) {
      messages.push({ handle: origin.id! });
      for (const member of group) brought.add(member);
      tokens += contextTokens(source, group);
    } else {
      const built = buildRows(line, unwritten.results);
      messages.push(...built);
      if (built.length) tokens += contextTokens(fork, [message]);
    }
    for (const { kind, callId } of message.blocks) if (kind === "call") unwritten.calls.add(callId);
  }
  messages.push(...unwritten.takeBefore());
  const resent = remains.lines.filter((line) => comesAgain(line, restoredBy(held))).map(({ message }) => message);
  return { history: { messages }, tokens: tokens + unwritten.tokens, resent: contextTokens(fork, resent) };
}

/**
 * The lines that stay, and a test for the rows that stay the client's own. The client restores nothing unless that goes
 * for its summary, or for one of the rows from its latest response on.
 */
function keptLines(
  remains: Remains<Facts, Links>,
  groups: readonly ClaudeMessage[][],
  restored: Restored | undefined,
): { lines: HistoryLine<Facts>[]; keepsHandle: (group: readonly ClaudeMessage[]) => boolean } {
  const lines = linesWorthKeeping(remains.lines, restored), kept = new Set(lines.map(({ origin }) => origin));
  const keepsHandle = handleKeeper(remains, kept);
  const latest = groups.slice(groups.findLastIndex(([row]) => row.role === "assistant"));
  if (!restored || remains.summary !== undefined || latest.some((group) => kept.has(group[0]) && keepsHandle(group))) {
    return { lines, keepsHandle };
  }
  const anchor = latest.findLast(([row]) => !row.blocks.some((_, at) => isChanged(remains.plan, row, at)));
  const worthKeeping = new Set(lines);
  return {
    lines: remains.lines.filter((line) => worthKeeping.has(line) || (anchor && line.origin === anchor[0])),
    keepsHandle: (group) => group === anchor || keepsHandle(group),
  };
}

/** Tells whether a row can stay the client's own, with the followers that it brings. */
function handleKeeper(
  { source, plan, lines }: Remains<Facts, Links>,
  kept: ReadonlySet<ClaudeMessage | undefined>,
): (group: readonly ClaudeMessage[]) => boolean {
  const leftOut = new Set(lines.flatMap(({ origin }) => origin && !kept.has(origin) ? origin : []));
  return (group) => {
    const [row] = group;
    if (row.blocks.some(({ kind }, at) => (kind === "call" || kind === "result") && isRemoved(plan, row, at))) {
      return false;
    }
    let unwanted = 0;
    for (const line of group) {
      for (const [at, block] of line.blocks.entries()) {
        if (isChanged(plan, line, at)) unwanted += block.use === "listing" ? Infinity : blockTokens(source, block);
        else if (needsHandle(block)) return true;
      }
    }
    const change = plan.changes.get(row.index);
    const isMended = change?.fixes.some((fix) => fix !== "unanswered-call" && row.blocks.some(({ flaw }) => flaw));
    return !change?.blocks.size && !isMended && unwanted <= TOLERATED_TOKENS &&
      !group.some((line) => leftOut.has(line));
  };
}

function needsHandle({ kind, use }: Block): boolean {
  return kind === "image" || (kind === "result" && use === "load");
}

/** The rows that the client holds and the file lacks. They are kept as they are, each in its place. */
class UnwrittenRows {
  /** The calls that these rows answer. */
  readonly results: ReadonlySet<string>;
  /** The calls that the new history has so far. */
  readonly calls = new Set<string | undefined>();
  tokens = 0;
  readonly #positions = new Map<string | null, number>();
  readonly #waiting: HeldRow[];

  constructor({ links: { chain } }: ClaudeSession, rows: readonly HeldRow[]) {
    rows.forEach(({ handle }, position) => this.#positions.set(handle, position));
    this.#waiting = rows.filter(({ handle }) => !chain.ids.has(handle));
    this.results = new Set(this.#waiting.flatMap(({ results }) => results));
  }

  /** Those that stand before `line`, or else all that are left. A result whose call is folded goes with it. */
  takeBefore(line?: ClaudeMessage): Row[] {
    const end = line ? this.#positions.get(line.id) ?? 0 : Infinity, taken: Row[] = [];
    while (this.#waiting.length && this.#positions.get(this.#waiting[0].handle)! < end) {
      const { handle, tokens, calls, results } = this.#waiting.shift()!;
      if (!results.every((id) => this.calls.has(id))) continue;
      for (const id of calls) this.calls.add(id);
      this.tokens += tokens;
      taken.push({ handle });
    }
    return taken;
  }
}

/**
 * The rows that take a compaction back. The earlier ones are built anew, but for those with an image or a loaded tool of
 * which the client holds a copy.
 */
export function undoneRows(earlier: Remains<Facts, Links>, session: ClaudeSession, held: Json): History {
  const rows = heldRows(held), groups = linesByRow(session, rows), { ids, boundary } = session.links.chain;
  const copies = new Map([...groups.values()].map(([row]) => [row.facts.copyOf ?? row.id, row.id!]));
  const messages: Row[] = [], brought = new Set<string | null | undefined>();
  let tokens = 0;
  for (const line of linesWorthKeeping(earlier.lines)) {
    const { origin, message } = line;
    const copy = origin?.blocks.some(needsHandle) ? copies.get(origin.facts.copyOf ?? origin.id) : undefined;
    if (message.blocks[0]?.kind === "thinking" || (origin && brought.has(origin.id))) continue;
    for (const { facts } of groups.get(copy ?? "") ?? []) brought.add(facts.copyOf);
    messages.push(...copy ? [{ handle: copy }] : buildRows(line, new Set()));
    tokens += contextTokens(earlier.fork, [message]);
  }
  let hasGoneOn = false;
  for (const { handle, tokens: rowTokens } of rows) {
    const row = ids.get(handle), [first] = row?.blocks ?? [];
    if (row && (row.restated || row.index < boundary!.index || first?.use === "summary")) continue;
    // The command that compacted comes first, and its caveat has gone with the row before it.
    hasGoneOn ||= !row?.facts.kind.startsWith("command") || first?.kind === "prompt";
    if (!hasGoneOn) continue;
    // Thinking is bound to the history that it was written after.
    if (first?.kind === "thinking") continue;
    messages.push({ handle });
    tokens += row ? contextTokens(session, groups.get(handle) ?? []) : rowTokens;
  }
  return { history: { messages }, tokens };
}
