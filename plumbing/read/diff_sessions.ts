import { readBytes } from "../model/bodies.ts";
import { blockTokens, contextTokens, messageTokens } from "../model/context_tokens.ts";
import { messagePreview } from "../model/describe_message.ts";
import type { Message, Role, Session } from "../model/session.ts";
import { countTokens } from "../tokens/count_tokens.ts";
import { type Alignment, alignSessions } from "./align_sessions.ts";

/** A message of the origin that the fork lacks, or has less of. */
export type Loss = {
  readonly index: number;
  readonly id: string | null;
  readonly turn: number | null;
  readonly role: Role;
  readonly type: string;
  readonly live: boolean;
  /** `folded` is gone too, but a note in the fork says how to recall it. */
  readonly change: "removed" | "folded" | "shortened";
  /** The cl100k count of the origin's whole line. */
  readonly tokens: number;
  /** What the fork saves on it. */
  readonly context_tokens: number;
  readonly preview: string;
};

/** What a fork lacks of its origin. */
export type SessionDiff = {
  readonly path: string;
  readonly session_id: string;
  readonly origin_path: string;
  readonly origin_id: string;
  /** What the origin and the fork cost on resume now, with whatever has been said in them since. */
  readonly context_tokens_before: number;
  readonly context_tokens_after: number;
  readonly lost_context_tokens: number;
  /** How many conversation messages each has gained since the fork was written. */
  readonly origin_continued: number;
  readonly fork_continued: number;
  /** In the origin's order. */
  readonly lost: readonly Loss[];
};

/**
 * What `fork` lacks of `origin`, block by block. It needs no line ids. If `fork` knows when it was made from `origin`,
 * what either has gained since is no loss.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { pairClosure, pickStale, readSession, relink, writeFork } from "../../mod.ts";
 *
 * const path = `${Deno.makeTempDirSync()}/session.jsonl`;
 * Deno.copyFileSync("testdata/sample.jsonl", path);
 * const source = await readSession(path);
 * const { new_path } = await writeFork(source, relink(source, pairClosure(source, pickStale(source))));
 * const fork = await readSession(new_path!);
 * assert(diffSessions(fork, source).lost.some(({ change }) => change === "folded"));
 * ```
 */
export function diffSessions(fork: Session, origin: Session): SessionDiff {
  const { losses, ...totals } = compareSessions(fork, origin);
  return { ...totals, lost: Array.from(losses(), (loss) => withText(origin, loss)) };
}

/** What is known of a loss without reading its line. */
export type BareLoss = Omit<Loss, "tokens" | "preview">;

/** A diff whose losses are made as they are asked for: the trim of a huge session has a million. */
export interface Comparison extends Omit<SessionDiff, "lost"> {
  losses(): Generator<BareLoss>;
}

export function compareSessions(fork: Session, origin: Session): Comparison {
  const alignment = alignSessions(fork, origin);
  function* losses(): Generator<BareLoss> {
    for (let index = 0; index < alignment.originEnd; index++) {
      const message = origin.messages[index], change = changeOf(alignment, message);
      if (change) yield lossOf(origin, alignment, message, change);
    }
  }
  const conversationFrom = ({ messages }: Session, start: number): number =>
    messages.slice(start).filter(({ role }) => role !== "system").length;
  return {
    path: fork.path,
    session_id: fork.id,
    origin_path: origin.path,
    origin_id: origin.id,
    context_tokens_before: contextTokens(origin, origin.thread),
    context_tokens_after: contextTokens(fork, fork.thread),
    lost_context_tokens: losses().reduce((sum, loss) => sum + loss.context_tokens, 0),
    origin_continued: conversationFrom(origin, alignment.originEnd),
    fork_continued: conversationFrom(fork, alignment.forkEnd),
    losses,
  };
}

export function withText(origin: Session, loss: BareLoss): Loss {
  const message = origin.messages[loss.index];
  return { ...loss, tokens: countTokens(readBytes(origin, message)), preview: messagePreview(origin, message, 120) };
}

function changeOf({ kept, recallable }: Alignment, message: Message): Loss["change"] | undefined {
  const remains = kept.get(message), { blocks, fixed } = message;
  // A fork has a header of its own.
  if (!remains) return recallable.has(message) ? "folded" : fixed && !blocks.length ? undefined : "removed";
  return blocks.every((block, at) => remains[at] === block) ? undefined : "shortened";
}

function lossOf(origin: Session, { kept }: Alignment, message: Message, change: Loss["change"]): BareLoss {
  const { index, id, turn, role, type, live } = message;
  const left = (kept.get(message) ?? []).reduce((sum, block) => block ? sum + blockTokens(origin, block) : sum, 0);
  return {
    index,
    id,
    turn,
    role,
    type,
    live,
    change,
    context_tokens: Math.max(0, messageTokens(origin, message) - left),
  };
}
