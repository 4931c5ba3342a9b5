import { UNREADABLE } from "../../model/session.ts";
import type { Branch } from "./branch.ts";
import type { PiMessage } from "./describe.ts";

/** By default Pi keeps about this many tokens of the latest messages. */
const KEPT_TOKENS = 20_000;

/** Where the last compaction cuts the path. Without one, `at` is -1 and everything is kept. */
export interface KeptWindow {
  /** The compaction's position on the path. */
  readonly at: number;
  /** The position of the first entry that it keeps, which is `at` if it keeps none. */
  readonly from: number;
  /** It names no entry before it, so `from` is where Pi would have cut. */
  readonly dangling: boolean;
}

/** The entry that a compaction names as the first to keep. `messages` may lack forgotten lines. */
export function namedEntry(
  { facts }: PiMessage,
  messages: readonly PiMessage[],
  branch: Branch,
): PiMessage | undefined {
  const { firstKept, target } = facts;
  if (!branch.sequential || firstKept === undefined) return branch.ids.get(target ?? "");
  let wanted = firstKept;
  for (const { index, type } of messages) if (type === UNREADABLE && index <= wanted) wanted++;
  return messages.find(({ index }) => index === wanted);
}

export function keptWindow(messages: readonly PiMessage[], branch: Branch): KeptWindow {
  const { path, sequential } = branch, at = path.findLastIndex(({ facts }) => facts.kind === "compaction");
  if (at < 0) return { at, from: 0, dangling: false };
  const { target, firstKept } = path[at].facts;
  if (target === undefined && firstKept === undefined) return { at, from: at, dangling: false };
  const from = path.lastIndexOf(namedEntry(path[at], messages, branch)!, at);
  // Pi gives the entries of version 1 new ids, so only a position finds one.
  if (from >= 0) return { at, from, dangling: sequential && firstKept === undefined && from < at };
  const child = path.findIndex(({ parentId }) => parentId === target);
  return { at, from: child >= 0 && child <= at ? child : likelyStart(path, at), dangling: true };
}

function likelyStart(path: readonly PiMessage[], at: number): number {
  let from = at;
  for (let tokens = 0; from > 0 && path[from - 1].facts.kind !== "compaction"; from--) {
    const { kind } = path[from].facts;
    if (tokens >= KEPT_TOKENS && (kind === "prompt" || kind === "response")) break;
    for (const { textTokens } of path[from - 1].blocks) tokens += textTokens;
  }
  return from;
}
