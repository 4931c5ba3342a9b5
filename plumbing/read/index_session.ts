import type { ByteSource } from "../jsonl/byte_source.ts";
import type { Json } from "../jsonl/json.ts";
import { parseRecord } from "../jsonl/parse_record.ts";
import { lastObjectStart } from "../jsonl/salvage.ts";
import { scanLines } from "../jsonl/scan_lines.ts";
import type { Agent } from "../model/agent.ts";
import {
  type About,
  type Block,
  FORGOTTEN,
  type Line,
  type Message,
  type Session,
  type Turn,
  UNREADABLE,
} from "../model/session.ts";
import { toBlock } from "../model/to_block.ts";

/** The text of a session's last so many bytes stays in memory. Earlier text is read again when it is needed. */
const HELD_BYTES = 8 * 2 ** 20;
/** Past this size, a `liveOnly` read forgets compacted history. */
const LARGE_BYTES = 64 * 2 ** 20;
const NO_BLOCKS: readonly Block[] = [];

export interface IndexOptions {
  /** The caller needs only the thread, so a large session's compacted history need not be remembered. */
  readonly liveOnly?: boolean;
  /** Only the lines that pass are parsed, and the rest are forgotten. What is live is then unknown. */
  readonly only?: (index: number) => boolean;
  /** Called now and then with the bytes read so far. */
  readonly onProgress?: (done: number, total: number) => void;
}

/** Reads the lines of `source` once, into messages that are not linked yet. */
export function indexLines<Facts>(
  agent: Agent<Facts>,
  source: ByteSource,
  about: About,
  { liveOnly, only, onProgress }: IndexOptions = {},
): Message<Facts>[] {
  const forgets = liveOnly && source.size > LARGE_BYTES, blank = agent.describe({});
  const messages: Message<Facts>[] = [], forgotten = toMessage({ ...blank, type: FORGOTTEN }, NO_BLOCKS, 0, 0, 0);
  let remembered: Message<Facts>[] = [], reported = 0;
  scanLines(source, (bytes, offset) => {
    if (offset - reported > 1 << 22) onProgress?.(reported = offset, source.size);
    if (only && !only(messages.length)) {
      return void messages.push(forgottenAt(forgotten, { index: messages.length, offset, length: bytes.length }));
    }
    const whole = parseRecord(bytes), skipped = whole ? 0 : lastObjectStart(bytes);
    const record = skipped ? parseRecord(bytes.subarray(skipped)) : whole;
    const line = record ? agent.describe(record) : { ...blank, type: UNREADABLE };
    const blocks = record ? blocksOf(agent, record, source.size - offset <= HELD_BYTES) : NO_BLOCKS;
    const message = toMessage(line, blocks, messages.length, offset + skipped, bytes.length - skipped);
    if (skipped) message.torn = true;
    if (record) agent.learn(record, about);
    shareStrings(message, messages.at(-1));
    messages.push(message);
    if (forgets) {
      const needed = agent.stillNeeded?.(message, remembered);
      if (needed) remembered = forgetOthers(messages, remembered, needed, forgotten);
      remembered.push(message);
    }
  });
  return agent.needsForgotten?.(remembered) ? indexLines(agent, source, about, { onProgress }) : messages;
}

export function blocksOf<Facts>(agent: Agent<Facts>, record: Json, holdText: boolean): readonly Block[] {
  const parts = agent.parts(record);
  return parts.length ? parts.map((part) => toBlock(part, holdText)) : NO_BLOCKS;
}

/** Every message is made here, so that all have one shape in V8. */
export function toMessage<Facts>(
  line: Line<Facts>,
  blocks: readonly Block[],
  index: number,
  offset: number,
  length: number,
): Message<Facts> {
  const { type, role, id, parentId, timestamp, response, fixed, facts } = line;
  return {
    index,
    offset,
    length,
    type,
    role,
    id,
    parentId,
    timestamp,
    response,
    fixed,
    facts,
    blocks,
    torn: false,
    live: false,
    turn: null,
  };
}

/** Equal strings from two lines are two copies. Most lines repeat these of the line before. */
function shareStrings(message: Message, previous: Message | undefined): void {
  if (message.parentId === previous?.id) message.parentId = previous.id;
  if (message.response === previous?.response) message.response = previous.response;
  if (message.type === previous?.type) message.type = previous.type;
}

/** A forgotten message owns only its place, and inherits the rest: a 2 GB session has a million of them. */
function forgottenAt<Facts>(
  forgotten: Message<Facts>,
  { index, offset, length }: Pick<Message, "index" | "offset" | "length">,
): Message<Facts> {
  return Object.assign(Object.create(forgotten), { index, offset, length });
}

function forgetOthers<Facts>(
  messages: Message<Facts>[],
  remembered: readonly Message<Facts>[],
  needed: Message<Facts>[],
  forgotten: Message<Facts>,
): Message<Facts>[] {
  const kept = new Set(needed);
  for (const message of remembered) if (!kept.has(message)) messages[message.index] = forgottenAt(forgotten, message);
  return needed;
}

/** Links messages into a session. */
export function linkSession<Facts>(
  { agent, path, id, about, source, messages }: Omit<Session<Facts>, "thread" | "turns" | "linkFaults">,
): Session<Facts> {
  const { thread, faults } = agent.link(messages, about);
  return { agent, path, id, about, source, messages, thread, turns: numberTurns(messages), linkFaults: faults };
}

/** Changes each message's `turn` from its anchor's index to the turn's number. */
function numberTurns(messages: readonly Message[]): Turn[] {
  const byAnchor = new Map<number, Turn>();
  for (const message of messages) {
    if (message.turn === null) continue;
    let turn = byAnchor.get(message.turn);
    if (!turn) {
      byAnchor.set(message.turn, turn = { number: byAnchor.size, anchor: messages[message.turn], messages: [] });
    }
    turn.messages.push(message);
    message.turn = turn.number;
  }
  return [...byAnchor.values()];
}
