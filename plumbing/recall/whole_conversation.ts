import type { SourceOptions } from "../archive/find_sources.ts";
import { isLog, logOf } from "../log/find_logs.ts";
import type { Item } from "../log/items.ts";
import type { Block } from "../model/block.ts";
import { placesOf } from "../model/bodies.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { type Step, stepAt } from "../model/steps.ts";
import { type Earlier, openingSummary, partsOf } from "./compacted_history.ts";
import { SourceReader } from "./source_reader.ts";
import { Unfolder } from "./unfold.ts";

/** Some blocks of one message, in the session that has them. */
export interface Moment {
  /** The session that has it, which for something folded is a source. */
  readonly session: Session;
  /** Its message in that session. */
  readonly message: Message;
  /** A log whose source is gone gives blocks that hold their own text, and are in no message. */
  readonly places: readonly Place[];
  /** The steps that these blocks start, or stand for. */
  readonly steps: number;
  /** @internal The folded step that it stands for, if it is one. */
  readonly step?: Step;
}

/** The messages of one session as they are, except that a log counts as its steps and has the words that it kept. */
export function momentsOf(session: Session, messages: readonly Message[]): Moment[] {
  return [...restore(session, messages, new Map())];
}

/**
 * A session's conversation with all that trims left out of it: the history before its compactions, the words between
 * folded steps, and the whole of shortened answers. What was dropped stays out, since nothing leads there.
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
 * assert((await wholeConversation(fork)).some(({ session }) => session.id === source.id));
 * ```
 */
export async function wholeConversation(session: Session, options: SourceOptions = {}): Promise<Moment[]> {
  return [...await new ConversationReader(options).walk(session)];
}

/** `wholeConversation` for a session that grows. It reads each source once. */
export class ConversationReader {
  readonly #sources: SourceReader;
  readonly #histories = new Map<string, Earlier | undefined>();

  constructor(options: SourceOptions = {}) {
    this.#sources = new SourceReader(options);
  }

  /** It makes one moment at a time. Together they take 150 bytes for each line. */
  async walk(session: Session): Promise<Iterable<Moment>> {
    const parts = await partsOf(session, this.#sources, this.#histories), restored: Generator<Moment>[] = [];
    for (const part of parts) {
      // What a compaction repeats before its summary is in the part before it too.
      const start = part === parts.at(-1) ? 0 : Math.max(0, openingSummary(part.messages));
      const messages = part.messages.slice(start);
      restored.unshift(restore(part.session, messages, await originalsOf(part.session, messages, this.#sources)));
    }
    return restored.values().flatMap((moments) => moments);
  }
}

/** By the block of a log's result or of a shortened answer: what it stands for. */
async function originalsOf(
  session: Session,
  messages: readonly Message[],
  sources: SourceReader,
): Promise<Map<Block, Moment[]>> {
  const standsIn = ({ use, stubbed }: Block): boolean => use === "log" || stubbed;
  const items = placesOf(messages.filter(({ blocks }) => blocks.some(standsIn))).flatMap((place): Item | [] => {
    if (place.block.kind === "answer" && place.block.stubbed) return { place };
    const step = place.block.use === "log" ? stepAt(session, place.message, place.at) : undefined;
    return step && isLog(step) ? { place, step } : [];
  });
  const originals = new Map<Block, Moment[]>();
  for (const [at, segments] of (await new Unfolder(sources).unfoldEach({ session, items })).entries()) {
    const moments = segments?.flatMap(({ session, items }) => items.flatMap((item) => momentsOfItem(session, item)));
    if (moments) originals.set(items[at].place.block, moments);
  }
  return originals;
}

function* restore(
  session: Session,
  messages: readonly Message[],
  originals: ReadonlyMap<Block, Moment[]>,
): Generator<Moment> {
  // Pairing all the steps of a long session takes 100 bytes a line.
  const hasLogs = session.messages.some(({ blocks }) => blocks.some(({ use }) => use === "log"));
  for (const message of messages) {
    const own: Place[] = [];
    // An array that grew by `push` has spare room, which would double the size of a moment. A spliced one has none.
    const takeOwn = (): Moment => ({ session, message, steps: own.filter(isCall).length, places: own.splice(0) });
    for (const place of placesOf([message])) {
      const mayBeLog = hasLogs && (isCall(place) || place.block.use === "log");
      const step = mayBeLog ? stepAt(session, message, place.at) : undefined;
      const ofLog = step !== undefined && isLog(step);
      if (ofLog && isCall(place)) continue;
      const restored = originals.get(place.block) ?? (ofLog ? momentsOfItem(session, { place, step }) : undefined);
      if (restored) {
        if (own.length) yield takeOwn();
        yield* restored;
      } else own.push(place);
    }
    if (own.length) yield takeOwn();
  }
}

function momentsOfItem(session: Session, { place, step }: Item): Moment[] {
  const log = step && logOf(session, step), message = step?.call?.message ?? place.message;
  if (!log) return [{ session, message, places: step ? [] : [place], steps: step ? 1 : 0, step }];
  let counted = 0;
  return log.entries.map((entry) => {
    // Steps without a line of their own are shared among the lines, in fractions.
    const before = Math.round(counted);
    counted += entry.steps;
    if (entry.kind !== "narration") return { session, message, places: [], steps: Math.round(counted) - before };
    const block = { ...step.call!.block, kind: "answer", use: undefined, callId: undefined, text: entry.text } as Block;
    return { session, message, places: [{ message, at: 0, block }], steps: 0 };
  });
}

function isCall({ block }: Place): boolean {
  return block.kind === "call";
}
