import { readSource, type SourceFinder } from "../archive/find_sources.ts";
import { needsOf, sourceIn, sourceWithId } from "../archive/holdings.ts";
import { referencesIn } from "../archive/references_in.ts";
import { unlessExpected } from "../errors.ts";
import { isSpoken } from "../model/describe_message.ts";
import type { Message, Session } from "../model/session.ts";
import { currentBranch, isSummary } from "../read/current_branch.ts";
import { readEditLog } from "../storage/edit_log.ts";

/** Messages of an earlier session, in order. */
export interface Earlier {
  readonly session: Session;
  readonly messages: readonly Message[];
  /** Nothing earlier may be shown, because something that stood for it was dropped. */
  readonly isFirst?: boolean;
}

/**
 * A session's conversation in parts, the latest first: its own branch, and then the compacted history of each session that
 * it was trimmed from. `known` spares a later call from reading those again.
 */
export async function partsOf(
  session: Session,
  finder: SourceFinder,
  known: Map<string, Earlier | undefined> = new Map(),
): Promise<Earlier[]> {
  const parts: Earlier[] = [];
  let part: Earlier | undefined = { session, messages: currentBranch(session) };
  while (part && !parts.includes(part)) {
    parts.push(part);
    if (part.isFirst) break;
    const fork: Session = part.session;
    // An edit in place gives a file another history, and another inode.
    const key: string = `${fork.path} ${fork.id} ${fork === session ? fork.source.info?.ino : fork.messages.length}`;
    if (!known.has(key)) known.set(key, await compactedHistory(fork, finder).catch(unlessExpected));
    part = known.get(key);
  }
  return parts;
}

/** What a compaction had taken out of a fork's source, and a trim therefore left behind. Undefined if that is gone. */
async function compactedHistory(fork: Session, finder: SourceFinder): Promise<Earlier | undefined> {
  if (!fork.messages.some(isSummary)) return undefined;
  const history = needsOf(fork)?.history;
  if (history === undefined) return await fromOrigin(fork, finder);
  if (history === null) return undefined;
  const snapshot = sourceWithId(history.source), source = snapshot && sourceIn(snapshot, { lines: history.lines });
  return source && leftBehind(await readSource(source), new Set(history.dropped));
}

/**
 * pare has no record of a fork of 0.1, or of an agent's copy of a fork. It was a trim if it starts with a compaction and
 * has references into its origin. What any recorded fork of that origin dropped stays out.
 */
async function fromOrigin(fork: Session, finder: SourceFinder): Promise<Earlier | undefined> {
  const { origin, forkedAt = "" } = fork.about;
  if (origin === undefined || openingSummary(currentBranch(fork)) < 0) return undefined;
  const { sources } = await finder.resolve(fork, referencesIn(fork.source));
  const source = sources.filter(({ id }) => id === origin).sort((a, b) => (b.lines ?? 0) - (a.lines ?? 0)).at(0);
  if (!source) return undefined;
  const siblings = readEditLog().filter(({ event, session_id }) => event === "fork" && session_id === origin);
  const dropped = new Set(siblings.flatMap(({ needs }) => needs?.history?.dropped ?? []));
  const whole = await readSource(source);
  const later = whole.messages.find(({ timestamp }) => Date.parse(timestamp ?? "") > Date.parse(forkedAt));
  return leftBehind(later ? await readSource(source, { lines: later.index }) : whole, dropped);
}

function leftBehind(session: Session, dropped: ReadonlySet<number>): Earlier {
  // The prompts that a compaction repeats before its summary belong here, with their answers.
  const { thread } = session, sent = new Set(thread.slice(Math.max(0, thread.findIndex(isSummary))));
  const branch = currentBranch(session), opening = branch.slice(0, branch.findIndex(isSummary) + 1);
  const mayRepeatDropped = (message: Message): boolean =>
    dropped.size > 0 && isSummary(message) && message.blocks.some(isSpoken);
  return {
    session,
    messages: withoutRecord(session, branch).filter((message) =>
      !sent.has(message) && !dropped.has(message.index) && !mayRepeatDropped(message)
    ),
    isFirst: opening.some(({ index }) => dropped.has(index)),
  };
}

/** A compaction by pare leaves a record of all since the client's last own one, and a fork has that record. */
function withoutRecord({ thread, messages }: Session, branch: readonly Message[]): readonly Message[] {
  if (!thread.some(({ restated }) => restated)) return branch;
  const spoken = messages.filter(({ blocks }) => blocks.length);
  const positions = new Map(spoken.map((one, at) => [one, at]));
  const isBesideRecord = (at: number): boolean => Boolean(spoken[at - 1]?.restated || spoken[at + 1]?.restated);
  return branch.slice(0, branch.findLastIndex((one) => isSummary(one) && !isBesideRecord(positions.get(one)!)) + 1);
}

/** The position of the summary with which these messages start, after any prompts that it repeats. Otherwise -1. */
export function openingSummary(messages: readonly Message[]): number {
  const position = messages.findIndex((message) => isSummary(message) || message.role === "assistant");
  return position >= 0 && isSummary(messages[position]) ? position : -1;
}
