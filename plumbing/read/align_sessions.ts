import type { Block } from "../model/block.ts";
import { blockText, contentOf, hashOf, placesOf } from "../model/bodies.ts";
import { hasTag, parsePointer } from "../model/reference.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { placesOfStep, resultOf, stepAt } from "../model/steps.ts";
import { digestOf } from "../model/text.ts";
import { placesMeant } from "../storage/former_checks.ts";

/** Which parts of an origin are in its fork. */
export interface Alignment {
  /** For each message of the origin of which anything remains: by block number, itself or its changed version. */
  readonly kept: ReadonlyMap<Message, readonly (Block | undefined)[]>;
  /** The origin's messages that the fork's logs and notes refer to. */
  readonly recallable: ReadonlySet<Message>;
  /** From these indices on, each session has gone its own way. */
  readonly originEnd: number;
  readonly forkEnd: number;
}

/** A block, or a whole line that has none. */
interface Unit {
  readonly message: Message;
  readonly at: number;
  readonly block?: Block;
  /** Of the block's whole content. For a line without blocks, its type. */
  readonly hash: string;
  readonly digest: number;
  /** Its place among its session's units. */
  readonly position: number;
  partner?: Unit;
}

/** A way to recognise a unit in the other session. With no key, the unit is passed over. */
type Key = (unit: Unit) => string | null | undefined;

/** The same for a unit and its unchanged copy. */
function contentKey({ hash, block }: Unit): string {
  return `${hash} ${block?.callId ?? ""}`;
}

const SURE_KEYS: readonly Key[] = [
  (unit) => unit.message.id && `${contentKey(unit)} ${unit.message.id}`,
  // Several lines are written in one millisecond.
  (unit) => unit.message.timestamp && `${contentKey(unit)} ${unit.message.timestamp} ${unit.message.length}`,
  (unit) => unit.message.timestamp && `${contentKey(unit)} ${unit.message.timestamp}`,
];

/** These could mistake what was said after the fork for a copy. */
const LOOSE_KEYS: readonly Key[] = [
  ({ block }) => block?.callId && `${block.kind} ${block.callId}`,
  (unit) => unit.message.id ? null : `${contentKey(unit)} ${unit.message.length}`,
  // An item that a flat fork takes out of a compaction record has a line, and maybe an id, of its own.
  (unit) => unit.message.id && !(unit.block && unit.message.fixed) ? null : contentKey(unit),
];

/** Another agent's session shares no id and no time with its origin. */
const WORDS_KEY: Key = (unit) => unit.block && contentKey(unit);

/** Pairs the blocks of a fork with those of its origin, in time that is linear in their number. */
export function alignSessions(fork: Session, origin: Session): Alignment {
  const forkedAt = fork.about.origin === origin.id ? Date.parse(fork.about.forkedAt ?? "") : NaN;
  const ours = unitsOf(fork), theirs = unitsOf(origin, mayPairWith(ours, origin));
  // Clocks differ, so a line counts as later only if it follows all that the two surely share.
  for (const key of SURE_KEYS) pair(ours, theirs, key);
  const forkEnd = endOf(fork, ours, forkedAt), originEnd = endOf(origin, theirs, forkedAt);
  const before = (units: Unit[], end: number): Unit[] => units.filter(({ message }) => message.index < end);
  const written = before(ours, forkEnd), source = before(theirs, originEnd);
  const isHandoff = fork.agent !== origin.agent;
  for (const key of isHandoff ? [WORDS_KEY] : LOOSE_KEYS) pair(written, source, key);

  const kept = new Map<Message, (Block | undefined)[]>(), recallable = new Set<Message>();
  const keep = ({ message, at }: Pick<Unit, "message" | "at">, block: Block | undefined): void => {
    kept.getOrInsert(message, [])[at] ??= block;
  };
  for (const unit of source) {
    if (unit.partner) keep(unit, unit.partner.hash === unit.hash ? unit.block : unit.partner.block);
  }
  const tags = new Map<string, boolean>();
  const isOrigins = (tag: string): boolean => tags.getOrInsertComputed(tag, () => hasTag(origin, tag));
  for (const { message, at, block, partner } of written) {
    if (partner || !block) continue;
    const isLogCall = block.kind === "call" && resultOf(stepAt(fork, message, at)!)?.block.use === "log";
    const recalls = isLogCall || (isHandoff && block.kind !== "result");
    if (!recalls && !block.stubbed && block.use !== "note") continue;
    for (const place of referredTo(origin, blockText(fork, { message, at, block }), isOrigins)) {
      if (block.stubbed) keep(place, block);
      const step = stepAt(origin, place.message, place.at);
      for (const { message } of step ? placesOfStep(step) : [place]) recallable.add(message);
    }
  }
  return { kept, recallable, originEnd, forkEnd };
}

function unitsOf(session: Session, isWanted: (place: Place) => boolean = () => true): Unit[] {
  const units: Unit[] = [];
  for (const message of session.messages) {
    const add = (at: number, hash: string, digest: number, block?: Block): number =>
      units.push({ message, at, block, hash, digest, position: units.length, partner: undefined });
    if (!message.blocks.length) add(0, message.type, 0);
    for (const place of placesOf([message]).filter(isWanted)) {
      const content = contentOf(session, place);
      add(place.at, hashOf(content), digestOf(content), place.block);
    }
  }
  return units;
}

/** Most blocks of a trim's origin are like nothing in the fork, which their index shows without reading them. */
function mayPairWith(units: readonly Unit[], origin: Session): (place: Place) => boolean {
  const digests = new Set(units.map(({ digest }) => digest)),
    callIds = new Set(units.map(({ block }) => block?.callId));
  return ({ message, block: { digest, callId } }) =>
    digests.has(digest) || (callId !== undefined && callIds.has(callId)) || origin.revised.has(message);
}

/** Pairs free units that have the same key. Where the origin has more of them, those in step with the fork win. */
function pair(ours: readonly Unit[], theirs: readonly Unit[], keyOf: Key): void {
  const free = (units: readonly Unit[]): Unit[] => units.filter(({ partner }) => !partner).reverse();
  // A trim's origin has many units that nothing asks for, and their keys are not kept.
  const wanted = Map.groupBy(free(ours), keyOf);
  const offered = Map.groupBy(free(theirs).filter((unit) => wanted.has(keyOf(unit))), keyOf);
  let reached = -1;
  for (const unit of ours) {
    const key = unit.partner ? null : keyOf(unit), offers = key ? offered.get(key) : undefined;
    if (offers?.length) {
      const wants = wanted.get(key)!;
      while (offers.length > wants.length && offers.at(-1)!.position < reached) offers.pop();
      wants.pop();
      unit.partner = offers.pop()!;
      unit.partner.partner = unit;
    }
    reached = unit.partner?.position ?? reached;
  }
}

/** The index of the first message that was written after the fork was made. */
function endOf({ messages }: Session, units: readonly Unit[], forkedAt: number): number {
  const shared = units.findLast(({ partner }) => partner)?.message.index ?? -1;
  return messages.find(({ index, timestamp }) => index > shared && Date.parse(timestamp ?? "") > forkedAt)?.index ??
    messages.length;
}

/** The blocks of `origin` that the references in a log's call, a note or a stub stand for. */
function referredTo(origin: Session, text: string, isOrigins: (tag: string) => boolean): Place[] {
  return (text.match(/\d{6}:[\w-]+/g) ?? []).flatMap((word) => {
    const pointer = parsePointer(word);
    if (!pointer || !isOrigins(pointer.tag)) return [];
    if ("index" in pointer) return placesMeant(origin, pointer);
    return placesOf(origin.messages.slice(pointer.from, pointer.to + 1)).filter(isFoldable);
  });
}

function isFoldable({ block: { kind, use } }: Place): boolean {
  return kind === "result" || kind === "answer" || use === "report" || use === "note";
}
