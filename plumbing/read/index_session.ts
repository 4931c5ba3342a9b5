import type { ByteSource } from "../jsonl/byte_source.ts";
import type { Json } from "../jsonl/json.ts";
import { parseRecord } from "../jsonl/parse_record.ts";
import { salvage } from "../jsonl/salvage.ts";
import { scanLines } from "../jsonl/scan_lines.ts";
import type { Block, Part } from "../model/block.ts";
import type { Format } from "../model/format.ts";
import { MessageSet } from "../model/message_set.ts";
import {
  type About,
  type Description,
  FORGOTTEN,
  type Message,
  type Session,
  type Turn,
  UNREADABLE,
} from "../model/session.ts";
import { toBlock } from "../model/to_block.ts";
import { ratesOf } from "../tokens/rates.ts";
import { shareWithEarlier } from "./share_values.ts";

/** The text of a session's last so many bytes stays in memory. Earlier text is read again when it is needed. */
const HELD_BYTES = 8 * 2 ** 20;
/** Past this size, memory counts for more than time: less text is held, and `liveOnly` forgets compacted history. */
export const LARGE_BYTES = 64 * 2 ** 20;
/** A trim quotes all narration, and would read the whole file again for it. */
const HELD_ANSWER = 1000;
const NO_BLOCKS: readonly Block[] = [];

/** Which lines to read. */
export interface IndexOptions {
  /** The caller needs only the thread, so a large session's compacted history need not be remembered. */
  readonly liveOnly?: boolean;
  /** Only the lines that pass are parsed, and the rest are forgotten. What is live is then unknown. */
  readonly only?: (index: number, offset: number) => boolean;
  /** Reads no more than this many lines, to see the session as it stood when it had those. */
  readonly lines?: number;
  /** Called now and then with the bytes read so far. */
  readonly onProgress?: (done: number, total: number) => void;
}

/** Reads the lines of `source` once, into messages that are not linked yet. */
export function indexLines<Facts>(
  format: Format<Facts>,
  source: ByteSource,
  about: About,
  { liveOnly, only, lines, onProgress }: IndexOptions = {},
): Message<Facts>[] {
  const isLarge = source.size > LARGE_BYTES, forgetter = liveOnly && isLarge ? format.forgetter?.() : undefined;
  const heldEarlier = isLarge && !liveOnly ? "none" : "answers", messages: Message<Facts>[] = [];
  const forgotten = toMessage({ ...format.describe({}), type: FORGOTTEN }, NO_BLOCKS, 0, 0, 0);
  let remembered: Message<Facts>[] = [], reported = 0, salvagedEnd = 0;
  scanLines(source, (bytes, offset) => {
    if (messages.length === lines) return true;
    if (offset - reported > 1 << 22) onProgress?.(reported = offset, source.size);
    if (only && !only(messages.length, offset)) {
      return void messages.push(forgottenAt(forgotten, { index: messages.length, offset, length: bytes.length }));
    }
    if (offset < salvagedEnd) {
      // The first line of a split record has all of its bytes. The others keep their indices.
      const rest = indexRecord(format, undefined, "none", messages.length, salvagedEnd, 0);
      return void messages.push({ ...rest, split: true });
    }
    const whole = parseRecord(bytes), salvaged = whole ? undefined : salvage(source, bytes, offset);
    const record = whole ?? salvaged?.record, held = source.size - offset <= HELD_BYTES ? "all" : heldEarlier;
    const start = salvaged?.offset ?? offset, length = salvaged?.length ?? bytes.length;
    const message = indexRecord(format, record, held, messages.length, start, length);
    if (salvaged) {
      message[salvaged.isSplit ? "split" : "torn"] = true;
      salvagedEnd = salvaged.offset + salvaged.length;
    }
    if (record) format.learn(record, about);
    shareWithEarlier(message, messages);
    messages.push(message);
    if (forgetter) {
      const needed = forgetter.stillNeeded(message, remembered);
      if (needed) remembered = forgetOthers(messages, remembered, needed, forgotten);
      remembered.push(message);
    }
  });
  return forgetter?.needsForgotten?.(remembered) ? indexLines(format, source, about, { lines, onProgress }) : messages;
}

/** Which blocks keep their text. `answers` means the short ones. */
export type Held = "all" | "answers" | "none";

/** The message for a line's record, or for an unreadable line if there is none. */
export function indexRecord<Facts>(
  format: Format<Facts>,
  record: Json | undefined,
  held: Held,
  index: number,
  offset: number,
  length: number,
): Message<Facts> {
  if (!record) return toMessage({ ...format.describe({}), type: UNREADABLE }, NO_BLOCKS, index, offset, length);
  const parts = format.parts(record);
  const blocks = parts.length ? parts.map((part) => toBlock(part, isHeld(part, held))) : NO_BLOCKS;
  return toMessage(format.describe(record), blocks, index, offset, length);
}

function isHeld({ kind, text }: Part, held: Held): boolean {
  return held === "all" || (held === "answers" && kind === "answer" && text.length <= HELD_ANSWER);
}

/** Every message is made here, so that all have one shape in V8. */
export function toMessage<Facts>(
  line: Description<Facts>,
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

/** Completes messages that have just been indexed with what their agent learns from them together. */
export function linkSession(
  { agent, path, id, about, source, messages }: Pick<
    Session,
    "agent" | "path" | "id" | "about" | "source" | "messages"
  >,
): Session {
  const linked = agent.format.link(messages, about);
  const revised = new MessageSet(messages);
  for (const [index, revision] of linked.revisions ?? []) revised.add(Object.assign(messages[index], revision));
  const thread = linked.thread.map(({ index }) => messages[index]);
  for (const message of thread) message.live = true;
  for (const { index } of linked.stranded ?? []) messages[index].live = false;
  return {
    agent,
    path,
    id,
    about: linked.usageIsForeign ? { ...about, usage: undefined } : about,
    source,
    messages,
    thread,
    turns: numberTurns(messages, linked.anchors),
    revised,
    linkFaults: linked.faults,
    links: linked.links,
    rates: ratesOf(about.model),
    cache: {},
  };
}

/**
 * Frees a large session's places and steps, at 100 to 200 bytes a line, to make room for the index of its fork. Whatever
 * asks for them later gets new ones, so the caller must hold none.
 */
export function freeSteps({ source, cache }: Session): void {
  if (source.size <= LARGE_BYTES) return;
  cache.places =
    cache.steps =
    cache.threadStepIndex =
    cache.stepIndex =
      undefined;
  // Items hold places and steps, and would keep them alive.
  cache.items = undefined;
}

/** Gathers the turns, and gives each message the number of its own. */
function numberTurns(messages: readonly Message[], anchors: readonly (number | null)[]): Turn[] {
  const byAnchor = new Map<number, Turn>();
  let turn: Turn | undefined;
  for (const message of messages) {
    const anchor = anchors[message.index];
    if (anchor === null) continue;
    if (turn?.anchor.index !== anchor) {
      turn = byAnchor.getOrInsert(anchor, { number: byAnchor.size, anchor: messages[anchor], messages: [] });
    }
    turn.messages.push(message);
    message.turn = turn.number;
  }
  return [...byAnchor.values()];
}
