// Sessions hold references for good, so neither their form nor the way in which tags and checks are made may change.
import { parseRecord } from "../jsonl/parse_record.ts";
import type { Block } from "./block.ts";
import { readBytes } from "./bodies.ts";
import { FORGOTTEN, type Place, type Session, UNREADABLE } from "./session.ts";
import { digestOf } from "./text.ts";

/** `479358:812kqz`: one step or block. */
export interface StepReference {
  readonly tag: string;
  readonly index: number;
  readonly check: string;
}

/** `479358:83-302`: the steps and narration between two indices, both included. */
export interface RangeReference {
  readonly tag: string;
  readonly from: number;
  readonly to: number;
}

/** `479358:parseConfig`: the latest step that has a name. */
export interface NameReference {
  readonly tag: string;
  readonly name: string;
}

/** A reference that says where its messages are. pare writes only these. */
export type Pointer = StepReference | RangeReference;

export type Reference = Pointer | NameReference;

/** A session's first so many lines, and the tag that names them. */
export interface State {
  readonly tag: string;
  readonly lines: number;
}

/** A tag is made from this many lines, evenly spaced, so that it costs the same for any session. */
const SAMPLES = 64;

/** Six digits for a session's id alone, whatever its state. References of format 1 have no other tags. */
export function tagOf(sessionId: string): string {
  return sixDigits(digestOf(sessionId.toLowerCase()));
}

/**
 * The tag of the session as it was read. It hashes the session's id, the number of lines, and the ids and times of some.
 * None of that changes when the session grows, is saved with other spacing or has a secret masked.
 */
export function stateTag(session: Session): string {
  return session.cache.tag ??= prefixTag(session.id, wholeLines(session), (index) => lineHash(session, index));
}

/** The number of lines, without a last one that the agent is still writing. */
export function wholeLines({ messages }: Session): number {
  return messages.length - Number(messages.at(-1)?.type === UNREADABLE);
}

/** The indices of the lines that make the tag of a state with so many. The last line is always among them. */
export function sampledLines(lines: number): number[] {
  const stride = Math.ceil(lines / SAMPLES), indices: number[] = [];
  for (let index = lines - 1; index >= 0; index -= stride) indices.push(index);
  return indices;
}

/** Whether the session starts with this state, also if its file has been renamed since. */
export function hasState(session: Session, { tag, lines }: State): boolean {
  return lines <= session.messages.length &&
    idsOf(session).some((id) => prefixTag(id, lines, (index) => lineHash(session, index)) === tag);
}

/** The state of the session that has this tag, if it ever had one. It looks at every line. */
export function findState(session: Session, tag: string): State | undefined {
  if (tag === stateTag(session)) return { tag, lines: wholeLines(session) };
  const hashes = session.messages.map(({ index }) => lineHash(session, index)), ids = idsOf(session);
  for (let lines = hashes.length; lines > 0; lines--) {
    if (ids.some((id) => prefixTag(id, lines, (index) => hashes[index]) === tag)) return { tag, lines };
  }
}

/** Whether references with this tag point into the session. */
export function hasTag(session: Session, tag: string): boolean {
  return idsOf(session).some((id) => tagOf(id) === tag) || findState(session, tag) !== undefined;
}

function idsOf({ id, about: { recordedId = id } }: Session): string[] {
  return recordedId === id ? [id] : [id, recordedId];
}

function prefixTag(id: string, lines: number, hashAt: (index: number) => number): string {
  let hash = digestOf(`${id.toLowerCase()} ${lines}`);
  for (const index of sampledLines(lines)) {
    hash = Math.imul(hash ^ hashAt(index), 0x01000193);
    hash ^= hash >>> 15;
  }
  return sixDigits(hash >>> 0);
}

function lineHash(session: Session, index: number): number {
  const message = session.messages[index];
  const record = message.type === FORGOTTEN ? parseRecord(readBytes(session, message)) : undefined;
  const { id, timestamp } = record ? session.agent.format.describe(record) : message;
  return digestOf(`${id} ${timestamp}`);
}

/** Digits cost a model the fewest tokens, and a fork has hundreds of tags. */
function sixDigits(hash: number): string {
  return String(hash % 1e6).padStart(6, "0");
}

/** Three letters that tell a block from whatever else might stand at its index. */
export function checkOf({ digest, callId = "" }: Block): string {
  const hash = (digest ^ digestOf(callId)) >>> 0;
  return String.fromCharCode(97 + hash % 26, 97 + Math.floor(hash / 26) % 26, 97 + Math.floor(hash / 676) % 26);
}

export function referenceTo(tag: string, { message, block }: Place): string {
  return `${tag}:${message.index}${checkOf(block)}`;
}

export function rangeText({ from, to }: RangeReference): string {
  return `${from}-${to}`;
}

export function referenceText(reference: Reference): string {
  const { tag } = reference;
  if ("from" in reference) return `${tag}:${rangeText(reference)}`;
  return "name" in reference ? `${tag}:${reference.name}` : `${tag}:${reference.index}${reference.check}`;
}

/** A tag, and then a range, an index with its check, or a name. */
const REFERENCE = /^(\d{6}):(?:(\d+)(?:-|\.\.)(\d+)|(\d+)([a-z]{3})|(\S+))$/;

export function parseReference(text: string): Reference | undefined {
  const [, tag, from, to, index, check, name] = REFERENCE.exec(text) ?? [];
  if (!tag) return undefined;
  if (from) return { tag, from: Number(from), to: Number(to) };
  return name ? { tag, name } : { tag, index: Number(index), check };
}

export function parsePointer(text: string): Pointer | undefined {
  const reference = parseReference(text);
  return reference && "name" in reference ? undefined : reference;
}
