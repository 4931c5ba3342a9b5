import { bytesAt, type ByteSource } from "../jsonl/byte_source.ts";
import { recordStarts } from "../jsonl/salvage.ts";
import type { Session } from "../model/session.ts";
import { readSession } from "./read_session.ts";

const LINE_BREAK = 10;

/**
 * The session with a line for each record, where a client has appended to a line that had no end yet. Any other read
 * takes only the last record of such a line, so that an index is always a line's.
 */
export async function partRecords(session: Session): Promise<Session> {
  const { agent, path, id, messages, source } = session;
  const starts = messages.filter(({ torn }) => torn).flatMap(({ index, offset }) => {
    const from = index ? messages[index - 1].offset + messages[index - 1].length : 0;
    const inFront = recordStarts(bytesAt(source, from, offset - from)).map((start) => from + start);
    return inFront.length ? [...inFront.slice(1), offset] : [];
  });
  if (!starts.length) return session;
  const parted = await readSession({ agent, path, id, open: () => Promise.resolve(withLineBreaks(source, starts)) });
  const moved = new Set(starts.map((start, before) => start + before + 1));
  for (const message of parted.messages) if (moved.has(message.offset)) message.split = true;
  return parted;
}

/** `source` with a line break before each of these offsets, which are in order. */
function withLineBreaks(source: ByteSource, offsets: readonly number[]): ByteSource {
  const breaks = offsets.map((offset, before) => offset + before);
  const read = (into: Uint8Array, offset: number): void => {
    const before = breaks.filter((at) => at < offset).length;
    const inside = breaks.slice(before).map((at) => at - offset).filter((at) => at < into.length);
    source.read(into.subarray(0, into.length - inside.length), offset - before);
    for (const at of inside) into.copyWithin(at + 1, at)[at] = LINE_BREAK;
  };
  return { size: source.size + breaks.length, info: source.info, read };
}
