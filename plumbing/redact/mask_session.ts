import { PareError } from "../errors.ts";
import type { ByteSource } from "../jsonl/byte_source.ts";
import { decodeLine } from "../jsonl/parse_record.ts";
import type { Agent } from "../model/agent.ts";
import type { Block } from "../model/block.ts";
import { placesOf, readBytes, readRecord } from "../model/bodies.ts";
import { checkOf } from "../model/reference.ts";
import type { Message, Session } from "../model/session.ts";
import type { Extent } from "../model/store.ts";
import { readSession } from "../read/read_session.ts";
import { isSecretValue } from "../secrets/looks.ts";
import type { SecretFinder } from "../secrets/secret_finder.ts";
import { readSnapshot } from "../archive/snapshots.ts";
import { type Patch, patchAt, patchedSource } from "./patches.ts";

/** What masking means for a file that is a session. */
export interface MaskedSession {
  readonly session: Session;
  /** By secret: the indices of the messages that hold it. */
  readonly indices: ReadonlyMap<number, readonly number[]>;
  /** The secrets whose masks would change what the agent needs in order to read the session. */
  readonly structural: ReadonlySet<number>;
  /** The masks, after the patches that take out thinking. The session resumes after any first part of them. */
  readonly patches: readonly Patch[];
  readonly thinkingRemoved: number;
  /** It has stale thinking that its format cannot take out in place. */
  readonly thinkingLeft: boolean;
  readonly changedBlocks: readonly (readonly [before: Block, after: Block])[];
}

const MEMBER_NAME = /^\w*"\s*:/;
const SHORTEST_NAME = 8;

/** Reads a session as it is and as it will be with `masks`, and works out what else has to be done. */
export async function maskSession(
  { agent, path, source }: { agent: Agent; path: string; source: ByteSource },
  masks: readonly Patch[],
  finder: SecretFinder,
): Promise<MaskedSession> {
  const file = { agent, path, id: readSnapshot(path)?.session_id ?? agent.store.identify(path).id };
  const session = await readSession({ ...file, open: () => Promise.resolve(source) });
  const masked = await readSession({ ...file, open: () => Promise.resolve(patchedSource(source, masks)) });
  const { indices, structural } = locate(session, masked, finder), found = { session, indices, structural };
  if (structural.size) return { ...found, patches: masks, thinkingRemoved: 0, thinkingLeft: false, changedBlocks: [] };
  const holding = [...new Set([...indices.values()].flat())].map((index) => session.messages[index]);
  const changed = holding.filter((message) => isChanged(message, session, masked)).map(({ index }) => index);
  const stale = withStaleThinking(masked, new Set(changed));
  const rewritten = agent.format.withoutThinking ? stale : [];
  const extents = rewritten.length ? agent.store.document?.extents(source) : undefined;
  const removals = rewritten.map((message) =>
    withoutThinking(source, masked, message, extents?.[message.index] ?? message)
  ).reverse();
  const isOutside = ({ offset }: Patch): boolean =>
    !removals.some((line) => offset >= line.offset && offset < line.offset + line.after.length);
  return {
    ...found,
    patches: [...removals, ...masks.filter(isOutside), ...hashPatches(source, session, masked)],
    thinkingRemoved: rewritten.length,
    thinkingLeft: rewritten.length < stale.length,
    changedBlocks: changedBlocks(session, masked),
  };
}

/** A message may hold only a piece that is left as it is. */
function isChanged(message: Message, session: Session, masked: Session): boolean {
  return decodeLine(readBytes(session, message)) !== decodeLine(readBytes(masked, masked.messages[message.index]));
}

function locate(
  session: Session,
  masked: Session,
  finder: SecretFinder,
): Pick<MaskedSession, "indices" | "structural"> {
  const indices = new Map<number, number[]>(), structural = new Set<number>();
  const identity = JSON.stringify([session.id, session.about.cwd, session.about.model]);
  for (const message of session.messages) {
    const bytes = readBytes(session, message), found = finder.find(bytes), after = masked.messages[message.index];
    const isReshaped = found.length > 0 && (!after || shapeOf(message) !== shapeOf(after));
    for (const { secret, start, end, isDoubtful } of found) {
      const known = indices.getOrInsert(secret, []);
      if (known.at(-1) !== message.index) known.push(message.index);
      if (isDoubtful) continue;
      const text = decodeLine(bytes.subarray(start, end)), following = decodeLine(bytes.subarray(end, end + 64));
      const isFieldName = MEMBER_NAME.test(following) && !isSecretValue(text, "secret: ");
      // A colour code may have cut off a few characters.
      const isNeeded = text.length >= SHORTEST_NAME && (isFieldName || identity.includes(text));
      if (isReshaped || isNeeded) structural.add(secret);
    }
  }
  return { indices, structural };
}

/** Patches that give the lines which name a masked text by its hash the new hash, which is as long. */
function hashPatches(source: ByteSource, session: Session, masked: Session): Patch[] {
  const hashes = [...session.agent.format.changedHashes?.(session, masked) ?? []], patches: Patch[] = [];
  for (const message of hashes.length ? session.messages : []) {
    // In Latin-1, a character's position is its byte's.
    const line = new TextDecoder("latin1").decode(readBytes(session, message));
    for (const [old, hash] of hashes) {
      const at = line.indexOf(old);
      if (at >= 0) patches.push(patchAt(source, message.offset + at, new TextEncoder().encode(hash)));
    }
  }
  return patches;
}

/** An agent may show a block's text from another line, so all are compared. */
function changedBlocks(session: Session, masked: Session): [Block, Block][] {
  const changed: [Block, Block][] = [];
  for (const { message, at, block } of placesOf(session.messages)) {
    const after = masked.messages[message.index].blocks[at];
    if (after && checkOf(block) !== checkOf(after)) changed.push([block, after]);
  }
  return changed;
}

/** All that a message is apart from its text. */
function shapeOf({ type, role, id, parentId, timestamp, response, live, blocks }: Message): string {
  const kinds = blocks.map(({ kind, callId, tool }) => [kind, callId, tool]);
  return JSON.stringify([type, role, id, parentId, timestamp, response, live, kinds]);
}

/**
 * The messages whose thinking the API would refuse, since it is bound to its own text and to all that is sent before
 * it. A user can go back to an abandoned branch, so those count too. What was compacted away is left for reading.
 */
function withStaleThinking({ messages, thread }: Session, changed: ReadonlySet<number>): Message[] {
  const firstSent = thread.findIndex(({ index }) => changed.has(index));
  const stale = new Set(firstSent < 0 ? [] : thread.slice(firstSent)), inThread = new Set(thread);
  const start = thread.find(({ blocks }) => blocks.length)?.index ?? 0;
  let isAfterChange = false;
  for (const message of messages.slice(start)) {
    isAfterChange ||= changed.has(message.index) && message.blocks.length > 0;
    if (isAfterChange && !inThread.has(message)) stale.add(message);
  }
  return messages.filter((message) => stale.has(message) && message.blocks.some(({ use }) => use === "bound"));
}

/** The line is padded inside its braces, so that it starts and ends as any other does. */
function withoutThinking(source: ByteSource, masked: Session, message: Message, extent: Extent): Patch {
  const record = masked.agent.format.withoutThinking!(readRecord(masked, message));
  const json = new TextEncoder().encode(JSON.stringify(record)), line = new Uint8Array(extent.length).fill(32);
  if (json.length > line.length) {
    throw new PareError("no-room", `the thinking at @${message.index} cannot be taken out`);
  }
  line.set(json.subarray(0, -1));
  line.set(json.subarray(-1), line.length - 1);
  return patchAt(source, extent.offset, line);
}
