import { asObject, isObject, type Json } from "../../jsonl/json.ts";
import type { Branch } from "./branch.ts";
import type { PiMessage } from "./describe.ts";

// Pi's compaction holds only a text. So pare's extension first appends a carrier for each message of the trimmed
// history: a `custom` entry, which Pi keeps and never sends. The compaction keeps the entries from the first carrier on,
// and the extension sends their messages in place of its text.

export function isCarrier({ type, customType, data }: Json): boolean {
  return type === "custom" && customType === "pare" && isObject(asObject(data).message);
}

export function isOwnCompaction({ type, details }: Json): boolean {
  return type === "compaction" && asObject(details).pare !== undefined;
}

/** A carrier as the ordinary entry of its message. Any other record is returned as it is. */
export function unpacked(record: Json): Json {
  if (!isCarrier(record)) return record;
  const { id, parentId } = record, { timestamp = record.timestamp, copyOf, message } = asObject(record.data);
  return { type: "message", id, parentId, timestamp, copyOf, message };
}

/**
 * The entries with which pare's compactions have said the earlier conversation again. Carriers at the very end count
 * too: their compaction is the next line, and a range of a log may end among them.
 */
export function restatedEntries({ entries, ids }: Branch): Set<PiMessage> {
  const restated = new Set<PiMessage>();
  for (const [at, { facts: { own, target } }] of entries.entries()) {
    const first = own ? ids.get(target ?? "") : undefined;
    for (let before = at - 1; first && entries[before]?.index >= first.index; before--) restated.add(entries[before]);
  }
  for (const entry of closingCarriers(entries)) restated.add(entry);
  return restated;
}

export function closingCarriers(entries: readonly PiMessage[]): PiMessage[] {
  return entries.slice(entries.findLastIndex(({ facts }) => !facts.carried) + 1);
}

/**
 * pare's compaction as a fork has it. Its text would repeat what an edit removes. In a flat fork it has nothing left to
 * pass over, and only the system prompt that it holds stays.
 */
export function withoutRetelling(compaction: Json, flat: boolean): Json {
  const { id, parentId, timestamp, systemMessage: message } = compaction;
  if (!flat) return { ...compaction, summary: "pare trimmed the conversation, which follows." };
  if (message) return { type: "message", id, parentId, timestamp, message };
  return { type: "custom", id, parentId, timestamp, customType: "pare" };
}
