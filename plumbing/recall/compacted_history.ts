import { PareError } from "../errors.ts";
import { isSpoken } from "../model/describe_message.ts";
import { tagOf } from "../model/reference.ts";
import type { Message, Session } from "../model/session.ts";
import { currentBranch, isSummary } from "../read/current_branch.ts";
import { readSession } from "../read/read_session.ts";
import type { CompactedHistory } from "../storage/needs.ts";
import type { SourceOptions } from "./find_sources.ts";
import { needsOf, snapshotSession, sourceWithId } from "./holdings.ts";
import { referencesIn } from "./references_in.ts";
import { resolveReferences } from "./resolve_references.ts";

/** Messages of an earlier session, in order. */
export interface Earlier {
  readonly session: Session;
  readonly messages: readonly Message[];
  /** Nothing earlier may be shown, because something that stood for it was dropped. */
  readonly isFirst?: boolean;
}

/** What a compaction had taken out of a fork's source, and a trim therefore left behind. Undefined if that is gone. */
export async function compactedHistory(fork: Session, options: SourceOptions): Promise<Earlier | undefined> {
  if (!fork.messages.some(isSummary)) return undefined;
  try {
    const history = needsOf(fork)?.history;
    if (history === undefined) return await fromOrigin(fork, options);
    return history ? await recorded(history) : undefined;
  } catch (error) {
    if (!(error instanceof PareError)) throw error;
  }
}

async function recorded({ source, lines, dropped }: CompactedHistory): Promise<Earlier | undefined> {
  const snapshot = sourceWithId(source), file = snapshot && snapshotSession(snapshot);
  return file && leftBehind(await readSession(file, { lines }), new Set(dropped));
}

/**
 * An earlier pare recorded nothing. Its fork was a trim, and so dropped no turn, if it starts with a compaction and has
 * references into its origin.
 */
async function fromOrigin(fork: Session, { settings }: SourceOptions): Promise<Earlier | undefined> {
  const { origin, forkedAt = "" } = fork.about;
  if (origin === undefined || openingSummary(currentBranch(fork)) < 0) return undefined;
  const tag = tagOf(origin), references = new Map([...referencesIn(fork.source)].filter(([other]) => other === tag));
  const file = (await resolveReferences(fork, references, settings)).sources.find(({ id }) => id === origin);
  if (!file) return undefined;
  const whole = await readSession(file);
  const later = whole.messages.find(({ timestamp }) => Date.parse(timestamp ?? "") > Date.parse(forkedAt));
  return leftBehind(later ? await readSession(file, { lines: later.index }) : whole, new Set());
}

function leftBehind(session: Session, dropped: ReadonlySet<number>): Earlier {
  // The prompts that a compaction repeats before its summary belong here, with their answers.
  const { thread } = session, sent = new Set(thread.slice(Math.max(0, thread.findIndex(isSummary))));
  const branch = currentBranch(session), opening = branch.slice(0, branch.findIndex(isSummary) + 1);
  const mayRepeatDropped = (message: Message): boolean =>
    dropped.size > 0 && isSummary(message) && message.blocks.some(isSpoken);
  return {
    session,
    messages: branch.filter((message) =>
      !sent.has(message) && !dropped.has(message.index) && !mayRepeatDropped(message)
    ),
    isFirst: opening.some(({ index }) => dropped.has(index)),
  };
}

/** The position of the summary with which these messages start, after any prompts that it repeats. Otherwise -1. */
export function openingSummary(messages: readonly Message[]): number {
  const position = messages.findIndex((message) => isSummary(message) || message.role === "assistant");
  return position >= 0 && isSummary(messages[position]) ? position : -1;
}
