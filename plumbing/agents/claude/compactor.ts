import type { ByteSource } from "../../jsonl/byte_source.ts";
import { asObject, asObjects, asString, type Json } from "../../jsonl/json.ts";
import { lastLineWith } from "../../jsonl/last_line_with.ts";
import { type Edit, editOf } from "../../model/edit.ts";
import type { Compactor } from "../../model/extension.ts";
import { placesOfStep, stepAt, threadSteps } from "../../model/steps.ts";
import { statOf } from "../../storage/paths.ts";
import { type ClaudeMessage, describe, type Facts, isTyped } from "./describe.ts";
import { heldRows, linesByRow } from "./held_rows.ts";
import { historyRows, undoneRows } from "./history_rows.ts";
import { restoredBy } from "./leftovers.ts";
import type { ClaudeSession, Links } from "./link.ts";

export const compactor: Compactor<Facts, Links> = {
  recent: { start: lastBoundary, suffices: staysAfterBoundary },
  lags,
  rewoundTo,
  lastWritten,
  adjust: adjustEdits,
  history: historyRows,
  undo: { linesBefore: ({ links }) => links.chain.boundary?.index, history: undoneRows },
};

/** A compaction that preserves lines needs those of the stretch before it too. */
function lastBoundary(source: ByteSource): number {
  const isBoundary = (record: Json): boolean => describe(record).facts.kind === "boundary";
  const last = lastLineWith(source, "compact_boundary", isBoundary);
  if (!last || !describe(last.record).facts.preserved) return last?.offset ?? 0;
  return lastLineWith(source, "compact_boundary", isBoundary, last.offset)?.offset ?? 0;
}

function staysAfterBoundary({ linkFaults, links: { chain } }: ClaudeSession, held: Json): boolean {
  const { boundary, lines, ids, pointer } = chain, [first] = heldRows(held);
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

function adjustEdits(session: ClaudeSession, edits: readonly Edit[], held: Json): Edit[] {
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
