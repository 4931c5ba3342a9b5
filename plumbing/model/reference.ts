import type { Block } from "./block.ts";
import type { Place, Session } from "./session.ts";
import { digestOf } from "./text.ts";

/** `479358:812kqz`: one step or block. Forks hold these for good, so neither their form nor `tagOf` and `checkOf` may change. */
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

/** Six digits that stand for a session's id. Digits cost a model the fewest tokens, and a fork has hundreds of tags. */
export function tagOf(sessionId: string): string {
  return String(digestOf(sessionId.toLowerCase()) % 1e6).padStart(6, "0");
}

/** The tag of the session as it was read. */
export function stateTag(session: Session): string {
  return session.cache.tag ??= tagOf(session.id);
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

export function parseRange(text: string): RangeReference | undefined {
  const [, tag, from, to] = /^(\d{6}):(\d+)(?:-|\.\.)(\d+)$/.exec(text) ?? [];
  return tag ? { tag, from: Number(from), to: Number(to) } : undefined;
}

/** Reads a reference that is no range. */
export function parseReference(text: string): StepReference | NameReference | undefined {
  const [, tag, index, check, name] = /^(\d{6}):(?:(\d+)([a-z]{3})|(\S+))$/.exec(text) ?? [];
  if (!tag) return undefined;
  return name ? { tag, name } : { tag, index: Number(index), check };
}

export function parsePointer(text: string): Pointer | undefined {
  const reference = parseRange(text) ?? parseReference(text);
  return reference && "name" in reference ? undefined : reference;
}
