import { hasFix, isDropped, type Plan } from "../../model/plan.ts";
import { type Session, UNREADABLE } from "../../model/session.ts";
import type { Branch } from "./branch.ts";
import type { Facts, PiMessage } from "./describe.ts";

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

/** Finds the entry that a compaction names as the first to keep. `messages` may lack forgotten lines. */
export function keptFinder(
  messages: readonly PiMessage[],
  { sequential, ids }: Branch,
): (compaction: PiMessage) => PiMessage | undefined {
  const torn = sequential ? messages.filter(({ type }) => type === UNREADABLE) : [];
  return ({ facts: { firstKept, target } }) => {
    if (!sequential || firstKept === undefined) return ids.get(target ?? "");
    const wanted = torn.reduce((at, { index }) => index <= at ? at + 1 : at, firstKept);
    return messages[wanted]?.index === wanted ? messages[wanted] : messages.find(({ index }) => index === wanted);
  };
}

export function keptWindow(messages: readonly PiMessage[], branch: Branch): KeptWindow {
  const { path, sequential } = branch, at = path.findLastIndex(({ facts }) => facts.kind === "compaction");
  if (at < 0) return { at, from: 0, dangling: false };
  const { target, firstKept } = path[at].facts;
  if (target === undefined && firstKept === undefined) return { at, from: at, dangling: false };
  const from = path.lastIndexOf(keptFinder(messages, branch)(path[at])!, at);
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

/** The first entry that a compaction keeps in a fork, which is itself if it keeps none. It names `named` in the source. */
export function firstKeptInFork(
  session: Session<Facts, Branch & { readonly window: KeptWindow }>,
  plan: Plan<Facts>,
  compaction: PiMessage,
  named: PiMessage | undefined,
): PiMessage | undefined {
  // A flat fork has what was kept after the compaction.
  if (plan.flat) return compaction;
  const { path, window } = session.links;
  const isMended = compaction === path[window.at] && hasFix(plan, compaction, "missing-kept-line");
  const first = isMended ? path[window.from] : named;
  return first && isDropped(plan, first) ? firstSurvivor(session, plan, first, compaction) : first;
}

/** The first entry that stays, on the way from `first` down to `compaction`. */
function firstSurvivor(
  session: Session<Facts, Branch>,
  plan: Plan<Facts>,
  first: PiMessage,
  compaction: PiMessage,
): PiMessage {
  const { messages, links: { sequential, ids, breaks } } = session;
  let survivor = compaction, entry = compaction;
  while (entry.index > first.index) {
    if (!isDropped(plan, entry)) survivor = entry;
    const parent = sequential ? messages[entry.index - 1] : breaks.get(entry)?.bridge ?? ids.get(entry.parentId ?? "");
    if (!parent || parent.index >= entry.index) break;
    entry = parent;
  }
  return survivor;
}
