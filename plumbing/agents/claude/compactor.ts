import { PareError } from "../../errors.ts";
import type { ByteSource } from "../../jsonl/byte_source.ts";
import { asNumber, asObject, asObjects, asString, type Json } from "../../jsonl/json.ts";
import { lastLineWith } from "../../jsonl/last_line_with.ts";
import type { Block } from "../../model/block.ts";
import { blockTokens, contextTokens } from "../../model/context_tokens.ts";
import { type Edit, editOf } from "../../model/edit.ts";
import type { Compactor, History, HistoryLine, Remains } from "../../model/extension.ts";
import { isChanged, isRemoved } from "../../model/plan.ts";
import { placesOfStep, stepAt, threadSteps } from "../../model/steps.ts";
import { statOf } from "../../storage/paths.ts";
import { buildRows, type Row, summaryRows } from "./build_rows.ts";
import { lastPointer } from "./chain.ts";
import { type ClaudeMessage, describe, type Facts, isTyped } from "./describe.ts";
import { linesWorthKeeping, type Restored, restoredBy } from "./leftovers.ts";
import type { ClaudeSession, Links } from "./link.ts";

// A mod sees a conversation as rows, one for each line that the user or the model wrote. It can hand a row back by its
// handle, which is the line's id, and the row then brings its followers: the attachments and meta lines up to the next
// row. Or it can build a row, from text and calls alone.

/** A row that the client holds, as the mod describes it. */
interface HeldRow {
  readonly handle: string;
  readonly characters: number;
  /** The ids of the calls that it makes, and of those that it answers. */
  readonly calls: readonly string[];
  readonly results: readonly string[];
}

/** A row stays the client's own although followers that a fork would lose come with it, up to this many tokens. */
const TOLERATED_TOKENS = 100;
const CHARACTERS_PER_TOKEN = 3;

export const compactor: Compactor<Facts, Links> = {
  recent: { start: lastBoundary, suffices: staysAfterBoundary },
  lags,
  rewoundTo,
  lastWritten,
  adjust,
  history,
  undo: { linesBefore, history: undone },
};

function heldRows({ rows }: Json): HeldRow[] {
  const ids = (list: unknown): string[] => Array.isArray(list) ? list.map(String) : [];
  return asObjects(rows).map(({ handle, characters, calls, results }) => ({
    handle: asString(handle) ?? "",
    characters: asNumber(characters) ?? 0,
    calls: ids(calls),
    results: ids(results),
  }));
}

/** A compaction that preserves lines needs those of the stretch before it too. */
function lastBoundary(source: ByteSource): number {
  const isBoundary = (record: Json): boolean => describe(record).facts.kind === "boundary";
  const last = lastLineWith(source, "compact_boundary", isBoundary);
  if (!last || !describe(last.record).facts.preserved) return last?.offset ?? 0;
  return lastLineWith(source, "compact_boundary", isBoundary, last.offset)?.offset ?? 0;
}

function staysAfterBoundary({ messages, linkFaults, links: { chain } }: ClaudeSession, held: Json): boolean {
  const { boundary, lines, ids } = chain, [first] = heldRows(held), pointer = lastPointer(messages);
  if (!boundary || linkFaults.length || (first && !ids.has(first.handle))) return false;
  if (pointer && pointer.index > boundary.index && !ids.has(pointer.facts.target ?? "")) return false;
  return lines.every((line) => line.index <= boundary.index || chain.parentOf(line));
}

/** A resume adds rows that are never written, so only a turn that is running is waited for. */
function lags({ links }: ClaudeSession, held: Json): boolean {
  const last = asString(asObject(asObjects(held.rows).at(-1)).handle);
  return held.running === true && last !== undefined && !links.chain.ids.has(last);
}

/** A rewind writes nothing until the next prompt. What it gave up starts with the first row after the latest held. */
function rewoundTo({ links: { chain } }: ClaudeSession, held: Json): number | undefined {
  const end = heldRows(held).reduce((end, { handle }) => Math.max(end, chain.ids.get(handle)?.index ?? -1), -1);
  if (end < 0) return undefined;
  return chain.lines.find((line) => line.index > end && (isTyped(line) || line.role === "assistant" || line.fixed))
    ?.index;
}

function lastWritten({ links: { chain } }: ClaudeSession, held: Json, id: string): string | undefined {
  const handles = heldRows(held).map(({ handle }) => handle);
  return handles.slice(0, handles.indexOf(id) + 1).findLast((handle) => chain.ids.has(handle));
}

/** For each row of the thread, the lines that its handle brings: itself, and then its followers. */
function linesByRow({ thread }: ClaudeSession, rows: readonly HeldRow[]): Map<string | null, ClaudeMessage[]> {
  const handles = new Set<string | null>(rows.map(({ handle }) => handle));
  const groups = new Map<string | null, ClaudeMessage[]>();
  let group: ClaudeMessage[] = [];
  for (const line of thread) {
    // The first row also brings what stands before it.
    if (handles.has(line.id)) {
      group = groups.size ? [line] : [line, ...group];
      groups.set(line.id, group);
    } else if (!line.fixed && line.role !== "assistant" && line.blocks[0]?.kind !== "result") group.push(line);
  }
  return groups;
}

function needsHandle({ kind, use }: Block): boolean {
  return kind === "image" || (kind === "result" && use === "load");
}

function adjust(session: ClaudeSession, edits: readonly Edit[], held: Json): Edit[] {
  return sparingImages(session, restoredBy(held) ? [...edits, ...planFolds(session, edits)] : edits, held);
}

/** The client restores the plan from its file, so the steps that wrote that would say it twice. */
function planFolds(session: ClaudeSession, edits: readonly Edit[]): Edit[] {
  const edited = new Set(edits.map(({ index }) => index));
  return threadSteps(session).flatMap(({ call }) => {
    if (call?.block.use !== "draft" || edited.has(call.message.index) || !statOf(call.block.target ?? "")) return [];
    return editOf(session, call.message, { op: "fold", detail: 0 }, "old-step", call.at);
  });
}

/** An image that the user sent in mid-turn follows a step, and can stay only if that step does. */
function sparingImages(session: ClaudeSession, edits: readonly Edit[], held: Json): Edit[] {
  const edited = new Set(edits.map(({ index, block }) => `${index} ${block}`)), spared = new Set<number>();
  const keepsImage = ({ index, blocks }: ClaudeMessage): boolean =>
    blocks.some(({ kind }, at) => kind === "image" && !edited.has(`${index} ${at}`));
  for (const [row, ...followers] of linesByRow(session, heldRows(held)).values()) {
    if (!followers.some(keepsImage)) continue;
    spared.add(row.index);
    for (const at of row.blocks.keys()) {
      const step = stepAt(session, row, at);
      for (const { message } of step ? placesOfStep(step) : []) spared.add(message.index);
    }
  }
  return edits.filter(({ op, index }) => op === "flatten" || op === "mend" || !spared.has(index));
}

function history(remains: Remains<Facts, Links>, held: Json): History {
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
  return { history: { messages }, tokens: tokens + unwritten.tokens };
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

function linesBefore({ links: { chain } }: ClaudeSession): number | undefined {
  return chain.boundary?.index;
}

/** The earlier rows are built anew, but for those with an image or a loaded tool of which the client holds a copy. */
function undone(earlier: Remains<Facts, Links>, session: ClaudeSession, held: Json): History {
  const rows = heldRows(held), groups = linesByRow(session, rows), { ids, boundary } = session.links.chain;
  const copies = new Map([...groups.values()].map(([row]) => [row.facts.copyOf ?? row.id, row.id!]));
  const messages: Row[] = [];
  let tokens = 0;
  for (const line of linesWorthKeeping(earlier.lines)) {
    const { origin, message } = line;
    const copy = origin && message.blocks.some(needsHandle) ? copies.get(origin.facts.copyOf ?? origin.id) : undefined;
    if (message.blocks[0]?.kind === "thinking") continue;
    messages.push(...copy ? [{ handle: copy }] : buildRows(line, new Set()));
    tokens += contextTokens(earlier.fork, [message]);
  }
  let hasGoneOn = false;
  for (const { handle, characters } of rows) {
    const row = ids.get(handle), [first] = row?.blocks ?? [];
    if (row && (row.restated || row.index < boundary!.index || first?.use === "summary")) continue;
    // The command that compacted comes first, and its caveat has gone with the row before it.
    hasGoneOn ||= !row?.facts.kind.startsWith("command") || first?.kind === "prompt";
    if (!hasGoneOn) continue;
    // Thinking is bound to the history that it was written after.
    if (first?.kind === "thinking") continue;
    messages.push({ handle });
    tokens += row ? contextTokens(session, groups.get(handle) ?? []) : Math.round(characters / CHARACTERS_PER_TOKEN);
  }
  return { history: { messages }, tokens };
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
      const { handle, characters, calls, results } = this.#waiting.shift()!;
      if (!results.every((id) => this.calls.has(id))) continue;
      for (const id of calls) this.calls.add(id);
      this.tokens += Math.round(characters / CHARACTERS_PER_TOKEN);
      taken.push({ handle });
    }
    return taken;
  }
}
