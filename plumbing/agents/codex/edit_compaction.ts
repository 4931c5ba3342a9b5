import { asObject, type Json } from "../../jsonl/json.ts";
import { readRecord } from "../../model/bodies.ts";
import { isChanged, isDropped, type Plan } from "../../model/plan.ts";
import type { CodexMessage, Facts } from "./describe.ts";
import { prune } from "./edit_record.ts";
import type { CodexSession } from "./link.ts";

const HISTORY = ["replacement_history", "replacement_history_metadata"];

/** The ids of the removed or stubbed items, calls and turns, by which a compaction names its further copies of them. */
export function removedIds({ messages }: CodexSession, plan: Plan<Facts>): Set<unknown> {
  const ids = new Set<unknown>();
  if (!plan.sequence.some(({ type }) => type === "compacted")) return ids;
  for (const index of plan.changes.keys()) {
    const line = messages[index];
    if (line.facts.kind === "start" && isDropped(plan, line)) ids.add(line.facts.turnId);
    for (const [at, { kind, callId }] of line.blocks.entries()) {
      if (kind !== "image" && isChanged(plan, line, at)) ids.add(line.id ?? undefined).add(callId);
    }
  }
  ids.delete(undefined);
  return ids;
}

/** Brings what a compaction holds beside its history in line with the fork, and says whether that changed it. */
export function editCompaction(
  session: CodexSession,
  line: CodexMessage,
  payload: Json,
  removed: Set<unknown>,
): boolean {
  const rest = (): string => JSON.stringify(payload, (field, value) => HISTORY.includes(field) ? 0 : value);
  const before = rest();
  prune(payload, removed, HISTORY);
  updateModel(session, line, payload);
  return rest() !== before;
}

/**
 * A switch of model compacts, and the compaction names the old model. Once the turns after it are gone, Codex would
 * take the switch for new and compact again.
 */
function updateModel(session: CodexSession, { index }: CodexMessage, { resume_metadata }: Json): void {
  const next = session.messages.slice(index + 1, index + 4).find(({ type }) => type === "turn_context");
  const previous = asObject(asObject(resume_metadata).previous_turn_settings);
  if (!next || previous.model === undefined) return;
  const { model, comp_hash } = asObject(readRecord(session, next).payload);
  if (model !== previous.model) Object.assign(previous, { model, comp_hash });
}
