import { blockText, contentOf, hashOf, placesOf } from "../../model/bodies.ts";
import type { Place, Session } from "../../model/session.ts";
import type { CodexMessage, Facts, Shown } from "./describe.ts";
import { historyOf } from "./history.ts";

/** This much of a text finds its shortened copy. */
const OPENING = 200;
const TRUNCATION = /…\d+ (?:tokens|chars) truncated…/;
const MOST_RUNNING = 32;

/** Where a rollout says things more than once. */
export interface Copies {
  /** Groups of blocks that are one text or image: an original, and its copy in each later compaction. */
  readonly compacted: readonly Place<Facts>[][];
  /** For each event that repeats part of the conversation, the lines that it may be repeating. */
  readonly displayed: ReadonlyMap<CodexMessage, readonly CodexMessage[]>;
}

export function copiesOf(session: Session<Facts, { copies?: Copies }>): Copies {
  return session.links.copies ??= { compacted: compactedCopies(session), displayed: displayCopies(session.messages) };
}

function compactedCopies(session: Session<Facts>): Place<Facts>[][] {
  const last = session.messages.findLastIndex(({ type }) => type === "compacted");
  if (last < 0) return [];
  const discarded = new Set(historyOf(session.messages).undone.flat());
  const groups = new Map<Place<Facts>, Place<Facts>[]>();
  let window: Place<Facts>[] = [];
  for (const line of session.messages.slice(0, last + 1)) {
    if (!line.blocks.length) continue;
    const places = placesOf([line]);
    if (line.type === "compacted") {
      for (const [copy, original] of originalsOf(session, places, window)) {
        const group = groups.get(original) ?? [original];
        group.push(copy);
        groups.set(original, group).set(copy, group);
      }
    }
    if (discarded.has(line) || line.facts.kind === "other") continue;
    if (line.facts.kind === "compaction") window = places;
    else window.push(...places);
  }
  return [...new Set(groups.values())];
}

/** A compaction keeps the latest messages, so of two equal prompts the last copy is of the last original. */
function originalsOf<P extends Place<Facts>>(session: Session<Facts>, copies: P[], window: P[]): Map<P, P> {
  const digests = new Set(copies.map(({ block }) => block.digest));
  const candidates = window.filter(({ block }) => digests.has(block.digest));
  const alike = Map.groupBy(candidates, ({ block }) => block.digest);
  // Every copy has an original, so its content is read only where the digest leaves a choice.
  const keyOf = (place: P): string | number =>
    (alike.get(place.block.digest)?.length ?? 0) > 1 ? hashOf(contentOf(session, place)) : place.block.digest;
  const unmatched = Map.groupBy(candidates, keyOf);
  const originals = new Map<P, P>();
  const altered: P[] = [];
  for (const copy of copies.toReversed()) {
    const original = copy.block.use === "summary" ? undefined : unmatched.get(keyOf(copy))?.pop();
    if (original) originals.set(copy, original);
    else if (copy.block.kind === "prompt") altered.push(copy);
  }
  // Codex cuts the middle out of the oldest prompt that it keeps, and may join the texts of one.
  const taken = new Set(originals.values());
  const left = window.filter((place) => place.block.kind === "prompt" && !taken.has(place));
  if (!altered.length || !left.length) return originals;
  const openings = left.map((place) => blockText(session, place).slice(0, OPENING));
  for (const copy of altered) {
    const [start] = blockText(session, copy).slice(0, OPENING + 40).split(TRUNCATION, 1);
    const at = openings.findLastIndex((other) =>
      start && other && (start.startsWith(other) || other.startsWith(start))
    );
    if (at >= 0) originals.set(copy, left[at]);
  }
  return originals;
}

function displayCopies(messages: readonly CodexMessage[]): Map<CodexMessage, readonly CodexMessage[]> {
  const copies = callCopies(messages), latest = new Map<Shown | undefined, CodexMessage>();
  const waiting = new Map<unknown, CodexMessage[]>();
  for (const line of messages) {
    const { kind, shows, quotes } = line.facts;
    if (kind === "start") waiting.clear();
    else if (line.blocks.length && line.type !== "compacted") {
      const shown = shownAs(line);
      latest.set(shown, line);
      for (const event of waiting.get(shown) ?? []) copies.set(event, [line]);
      waiting.delete(shown);
    } else if (shows === "prompt" || (kind === "end" && quotes)) {
      // These follow what they repeat. All others come before it.
      const original = latest.get(shows ?? "answer");
      if (original?.turn === line.turn) copies.set(line, [original]);
    } else if (shows && shows !== "call") waiting.getOrInsert(shows, []).push(line);
  }
  return copies;
}

/** What a script ran has an id of its own, so it may be from any call that is running, or from the latest script. */
function callCopies(messages: readonly CodexMessage[]): Map<CodexMessage, readonly CodexMessage[]> {
  const steps = new Map<unknown, CodexMessage[]>(), running = new Set<CodexMessage[]>();
  const candidates = new Map<CodexMessage, CodexMessage[][]>();
  let script: CodexMessage[] = [];
  for (const line of messages) {
    const { kind, shows, of } = line.facts, block = line.blocks[0];
    if (kind === "start") running.clear();
    else if (block?.callId !== undefined && line.type !== "compacted") {
      const step = block.kind === "call" ? [] : steps.get(block.callId) ?? [];
      step.push(line);
      steps.set(block.callId, step);
      if (block.kind === "call") running.add(step);
      else running.delete(step);
      if (block.tool === "exec") script = step;
    } else if (shows === "call" && steps.has(of)) candidates.set(line, [steps.get(of)!]);
    else if (shows === "call" && of!.startsWith("exec-")) {
      const all = [script, ...running.values().take(MOST_RUNNING)];
      candidates.set(line, all.filter((step) => step[0]?.turn === line.turn));
    }
  }
  return new Map(Array.from(candidates, ([event, steps]) => [event, steps.flat()]));
}

function shownAs({ facts, blocks: [{ kind, use, callId, target }] }: CodexMessage): Shown | undefined {
  if (kind === "answer" || kind === "thinking") return kind;
  if (facts.kind === "prompt") return "prompt";
  if (kind === "call" && callId === undefined) return "search";
  return use === "output" ? "shell" : use === "report" && target !== undefined ? "mail" : undefined;
}
