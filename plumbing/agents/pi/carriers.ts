import { asObject, isObject, type Json } from "../../jsonl/json.ts";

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
 * pare's compaction as a fork has it. Its text would repeat what an edit removes. In a flat fork it has nothing left to
 * pass over, and only the system prompt that it holds stays.
 */
export function withoutRetelling(compaction: Json, flat: boolean): Json {
  const { id, parentId, timestamp, systemMessage: message } = compaction;
  if (!flat) return { ...compaction, summary: "pare trimmed the conversation, which follows." };
  if (message) return { type: "message", id, parentId, timestamp, message };
  return { type: "custom", id, parentId, timestamp, customType: "pare" };
}
