import { PareError } from "../errors.ts";
import { isObject, type Json } from "../jsonl/json.ts";
import { type Edit, type Operation, type Stage, unknownOp } from "./edit.ts";
import { FAULT_KINDS, type FaultCode } from "./fault.ts";

/**
 * What a stage can be given: an edit, a record of another plumbing command, or a bare index. A record is read as a drop
 * unless it has an `op`. One with `indices`, such as a turn's, stands for all of those messages.
 */
export type Selection =
  | number
  | (
    & (Operation | { readonly op?: undefined })
    & { readonly path?: string; readonly session_id?: string; readonly reason?: string; readonly added_by?: Stage }
    & (
      | { readonly index: number; readonly block?: number; readonly id?: string | null }
      | { readonly indices: readonly number[] }
    )
  );

function invalid(message: string): PareError {
  return new PareError("bad-record", message);
}

function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

function isStage(value: unknown): value is Stage {
  return value === "pair-closure" || value === "relink";
}

function field<T>(record: Json, name: string, test: (value: unknown) => value is T, what: string): T | undefined {
  const value = record[name];
  if (value === undefined || value === null) return undefined;
  if (test(value)) return value;
  throw invalid(`\`${name}\` must be ${what}`);
}

function count(record: Json, name: string): number | undefined {
  return field(record, name, isCount, "a whole number, 0 or more");
}

function text(record: Json, name: string): string | undefined {
  return field(record, name, (value) => typeof value === "string", "a string");
}

/** Narrows foreign JSON to a selection, or throws a `PareError` that says what is wrong with it. */
export function parseSelection(value: unknown): Selection {
  if (isCount(value)) return value;
  if (!isObject(value)) throw invalid("expected a record or a message's index");
  const operation = operationOf(value), path = text(value, "path"), session_id = text(value, "session_id");
  const reason = text(value, "reason"), added_by = field(value, "added_by", isStage, '"pair-closure" or "relink"');
  return { ...operation, path, session_id, ...messagesOf(value), reason, added_by };
}

function messagesOf(record: Json): { index: number; block?: number; id?: string } | { indices: number[] } {
  const index = count(record, "index") ?? (record.op === "flatten" ? 0 : undefined);
  if (index !== undefined) return { index, block: count(record, "block"), id: text(record, "id") };
  const indices = field(record, "indices", (list) => Array.isArray(list) && list.every(isCount), "a list of indices");
  if (indices) return { indices };
  throw invalid("the record has neither `index` nor `indices`");
}

function operationOf(record: Json): Operation | { op?: undefined } {
  const op = text(record, "op");
  switch (op) {
    case undefined:
    case "drop":
    case "flatten":
      return { op };
    case "fold":
      return { op, detail: count(record, "detail"), horizon: count(record, "horizon"), keep: count(record, "keep") };
    case "stub": {
      const excerpt = field(record, "excerpt", (value) => typeof value === "boolean", "true or false");
      return { op, keep: count(record, "keep"), excerpt, repeats: count(record, "repeats") };
    }
    case "note": {
      const note = text(record, "text");
      if (!note?.trim()) throw invalid("a note needs `text`");
      return { op, text: note.toWellFormed() };
    }
    case "mend": {
      const fix = text(record, "fix") ?? "";
      if (!Object.hasOwn(FAULT_KINDS, fix)) {
        throw invalid("a mend needs `fix`, the code of a fault that `pare fsck` knows");
      }
      return { op, fix: fix as FaultCode };
    }
    case "relink":
      if (!("to" in record)) throw invalid("a relink needs `to`");
      return { op, from: text(record, "from") ?? null, to: text(record, "to") || null };
    default:
      throw unknownOp(record as never);
  }
}

/** A selection as an edit, for the stages that come after `pair-closure`. */
export function asEdit(selection: Selection): Edit {
  if (typeof selection === "number" || !("index" in selection) || !selection.path || !selection.session_id) {
    throw missingStage("pair-closure", "these records are not edits yet");
  }
  return {
    ...selection,
    op: selection.op ?? "drop",
    id: selection.id ?? undefined,
    reason: selection.reason ?? "requested",
  } as Edit;
}

export function missingStage(stage: Stage, cause: string): PareError {
  const next = stage === "relink" ? "write-fork" : "relink";
  return new PareError(
    "incomplete-plan",
    `the plan lacks the ${stage} stage: ${cause}`,
    `Pipe it through \`pare ${stage}\` before \`pare ${next}\`.`,
  );
}
