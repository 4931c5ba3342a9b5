import { PareError } from "../errors.ts";
import type { ByteSource } from "../jsonl/byte_source.ts";
import type { Json } from "../jsonl/json.ts";
import { parseRecord } from "../jsonl/parse_record.ts";
import type { Part } from "./agent.ts";
import { perSession } from "./per_session.ts";
import { type Message, type Place, type Session, UNREADABLE } from "./session.ts";

const WINDOW_BYTES = 1 << 17;

// Bodies are mostly asked for in file order, so one window and one parsed record serve as the cache.
let held: { source: ByteSource; offset: number; length: number } | undefined;
let buffer = new Uint8Array(0);
let parsed: { message: Message; parts: readonly Part[] } | undefined;

/** A line's own bytes, valid until the next call. */
export function readBytes({ source }: Pick<Session, "source">, { offset, length }: Message): Uint8Array {
  if (held?.source !== source || offset < held.offset || offset + length > held.offset + held.length) {
    const size = Math.max(length, Math.min(WINDOW_BYTES, source.size - offset));
    if (buffer.length < size) buffer = new Uint8Array(Math.max(size, WINDOW_BYTES));
    held = undefined;
    source.read(buffer.subarray(0, size), offset);
    held = { source, offset, length: size };
  }
  return buffer.subarray(offset - held.offset, offset - held.offset + length);
}

/** A fresh copy of a line's record, which the caller may change. Empty for an unreadable line. */
export function readRecord(session: Pick<Session, "source" | "path">, message: Message): Json {
  if (message.type === UNREADABLE) return {};
  const record = parseRecord(readBytes(session, message));
  if (record) return record;
  throw new PareError("source-changed", `${session.path} was rewritten while it was being read`, "Try again.");
}

export function readParts(session: Session, message: Message): readonly Part[] {
  if (parsed?.message !== message) parsed = { message, parts: session.agent.parts(readRecord(session, message)) };
  return parsed.parts;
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
export const threadPlaces: (session: Session) => readonly Place[] = perSession(({ thread }) => placesOf(thread));
