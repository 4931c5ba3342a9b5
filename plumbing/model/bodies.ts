import { PareError } from "../errors.ts";
import type { Json } from "../jsonl/json.ts";
import { parseRecord } from "../jsonl/parse_record.ts";
import { rejoined } from "../jsonl/salvage.ts";
import type { Part } from "./block.ts";
import { type Message, type Place, type Session, UNREADABLE } from "./session.ts";

const WINDOW_BYTES = 1 << 18;

/** A line's own bytes, valid until the next call. */
export function readBytes({ source, cache }: Session, { offset, length, split }: Message): Uint8Array {
  let { window } = cache;
  if (!window || offset < window.offset || offset + length > window.offset + window.length) {
    // Logs are written from the latest step to the oldest.
    const goesBack = window !== undefined && offset < window.offset;
    const start = goesBack ? Math.max(0, Math.min(offset, offset + length - WINDOW_BYTES * 7 / 8)) : offset;
    const size = Math.max(offset + length - start, Math.min(WINDOW_BYTES, source.size - start));
    const buffer = window && window.buffer.length >= size
      ? window.buffer
      : new Uint8Array(Math.max(size, WINDOW_BYTES));
    // A read that fails leaves the buffer half filled.
    cache.window = undefined;
    source.read(buffer.subarray(0, size), start);
    cache.window = window = { offset: start, length: size, buffer };
  }
  const bytes = window.buffer.subarray(offset - window.offset, offset - window.offset + length);
  return split ? rejoined(bytes) : bytes;
}

/** A fresh copy of a line's record, which the caller may change. Empty for an unreadable line. */
export function readRecord(session: Session, message: Message): Json {
  if (message.type === UNREADABLE) return {};
  const record = parseRecord(readBytes(session, message));
  if (record) return record;
  throw new PareError("source-changed", `${session.path} was rewritten while it was being read`, "Try again.");
}

export function readParts(session: Session, message: Message): readonly Part[] {
  const { agent, cache } = session;
  if (cache.parsed?.message !== message) {
    const record = readRecord(session, message);
    cache.parsed = { message, parts: agent.format.parts(agent.format.resolve?.(session, record) ?? record) };
  }
  return cache.parsed.parts;
}

/** A block's whole text. */
export function blockText(session: Session, { message, at, block }: Place): string {
  return block.text ?? readParts(session, message)[at]?.text ?? "";
}

/** The blocks of these messages, with their addresses. */
export function placesOf<Facts>(messages: readonly Message<Facts>[]): Place<Facts>[] {
  const places: Place<Facts>[] = [];
  for (const message of messages) {
    for (let at = 0; at < message.blocks.length; at++) places.push({ message, at, block: message.blocks[at] });
  }
  return places;
}

/** The blocks of the thread, in the order in which they are sent. */
export function threadPlaces({ thread, cache }: Session): readonly Place[] {
  return cache.places ??= placesOf(thread);
}

/** All that a block holds: its text, or the data of its image. Compare this, never digests, which are samples. */
export function contentOf(session: Session, place: Place): string {
  if (place.block.kind !== "image") return blockText(session, place);
  return readParts(session, place.message)[place.at]?.image?.base64 ?? "";
}

/** A 64-bit hash of every character of `text`, for where equal texts must be found and cannot be held. */
export function hashOf(text: string): string {
  let low = 0x811c9dc5, high = text.length;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ (high >>> 15) ^ unit, 0x5bd1e995);
  }
  return `${(low >>> 0).toString(36)}.${(high >>> 0).toString(36)}`;
}

/** The block that an edit names, or all those of its message. */
export function placesOfEdit({ messages }: Session, { index, block }: { index: number; block?: number }): Place[] {
  return placesOf([messages[index]]).filter(({ at }) => block === undefined || at === block);
}
