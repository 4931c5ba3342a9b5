import { seedBeside } from "../agents/shared/ids.ts";
import { parseObject } from "../jsonl/json.ts";
import { decodeLine } from "../jsonl/parse_record.ts";
import type { Block } from "../model/block.ts";
import { readBytes } from "../model/bodies.ts";
import type { ForkLine, ForkWriter } from "../model/format.ts";
import type { Addition, Fork, Plan } from "../model/plan.ts";
import type { About, Message, Session } from "../model/session.ts";
import { type Held, indexRecord, LARGE_BYTES, linkSession, toMessage } from "../read/index_session.ts";
import { shareWithEarlier, shareWithOrigin } from "../read/share_values.ts";
import { EnvelopePatcher } from "./envelope_patcher.ts";

/** A fork as a session without bodies, and for each of its messages the one that it came from. */
export interface BuiltFork {
  readonly session: Session;
  readonly origins: readonly (Message | undefined)[];
}

/**
 * Is given each line of a fork as it is to be written, and the `original` of one that differs only in its envelope.
 * Bytes are valid only during the call.
 */
export type LineSink = (line: string | Uint8Array, origin: Message | undefined, original?: Uint8Array) => void;

// A pair of escapes, a lone one, or any other escape, which must be stepped over.
const SURROGATE_ESCAPES = /\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)|\\./gi;

/** The fork that a finished plan gives, to be measured or checked like any session. Nothing is written. */
export function buildFork(source: Session, plan: Plan, fork: Partial<Fork> = {}, sink?: LineSink): BuiltFork {
  const trial = { id: source.agent.store.ids.create(), time: new Date().toISOString(), title: "", inPlace: false };
  const builder = new ForkBuilder(source, plan, { ...trial, ...fork }, sink);
  for (const message of plan.sequence) builder.add(message);
  return builder.finish();
}

/** Makes the lines of every agent's fork, and indexes each from the very text that goes to the sink. */
export class ForkBuilder {
  readonly #writer: ForkWriter;
  readonly #envelopes: EnvelopePatcher;
  readonly #messages: Message[] = [];
  readonly #origins: (Message | undefined)[] = [];
  readonly #about: About;
  /** The shell tool that the source last called. */
  readonly #shell?: string;
  /** The time of the latest message so far. */
  #time: string;

  constructor(readonly source: Session, readonly plan: Plan, readonly fork: Fork, readonly sink?: LineSink) {
    const { format } = source.agent, runs = ({ use }: Block): boolean => use === "run";
    this.#writer = format.writer(source, plan, fork);
    this.#envelopes = new EnvelopePatcher(format.envelope ?? new Map());
    this.#about = { ...source.about, usage: undefined };
    this.#shell = source.thread.findLast(({ blocks }) => blocks.some(runs))?.blocks.findLast(runs)?.tool;
    this.#time = fork.time;
    this.#addLines(this.#writer.opening?.() ?? []);
  }

  /** Adds what the plan makes of the next message of its sequence. */
  add(message: Message): void {
    const change = this.plan.changes.get(message.index);
    this.#time = message.timestamp ?? this.#time;
    if (change?.before.length) this.#compose(change.before, message, "before");
    if (change?.dropped) this.#writer.dropped?.(message);
    else this.#addLines(this.#writer.survivor(message), change?.fixes.includes("lone-surrogate"));
    if (change?.after.length) this.#compose(change.after, message, "after");
  }

  finish(): BuiltFork {
    this.#addLines(this.#writer.closing?.() ?? []);
    const session = linkSession({ ...this.source, id: this.fork.id, about: this.#about, messages: this.#messages });
    return { session, origins: this.#origins };
  }

  #compose(additions: readonly Addition[], host: Message, side: "before" | "after"): void {
    const { source, fork: { recallTool } } = this;
    additions.forEach((addition, number) => {
      const seed = seedBeside(source, host, `${side} ${number}`);
      const stamp = { seed, time: this.#time, model: source.about.model, shell: this.#shell, recallTool };
      this.#addLines(this.#writer.added(source.agent.format.compose(addition, stamp), host, side));
    });
  }

  #addLines(lines: Iterable<ForkLine>, mendsSurrogates = false): void {
    for (const line of lines) this.#addLine(line, mendsSurrogates);
  }

  #addLine(line: ForkLine, mendsSurrogates: boolean): void {
    const { source } = this, origin = "kept" in line ? line.kept : line.from;
    const keepsContent = "kept" in line && !line.patch && !mendsSurrogates;
    const bytes = "kept" in line ? readBytes(source, line.kept) : undefined;
    if (keepsContent && !line.patchEnvelope) {
      this.sink?.(bytes!, origin);
      return this.#addCopy(line.kept, line.kept.parentId);
    }
    let text = "kept" in line ? decodeLine(bytes!) : JSON.stringify(line.record);
    const patched = line.patchEnvelope && this.#envelopes.patch(text, line.patchEnvelope);
    if (patched) text = patched.text;
    if (line.patch) text = line.patch(text);
    if (mendsSurrogates) text = text.replace(SURROGATE_ESCAPES, (escape, lone?: string) => lone ? "\\ufffd" : escape);
    this.sink?.(text, origin, keepsContent ? bytes : undefined);
    if (!keepsContent || !patched || source.revised.has(line.kept)) this.#addParsed(text, origin);
    else if (this.#envelopes.isKnown(line.kept.type, patched)) this.#addCopy(line.kept, patched.parentId);
    else this.#envelopes.setKnown(line.kept.type, this.#addParsed(text, origin) ? patched : undefined);
  }

  /** Takes a line's description from the source's index, which is exact for a line that says what its source does. */
  #addCopy(origin: Message, parentId: string | null = origin.parentId): void {
    const message = toMessage(origin, origin.blocks, this.#messages.length, 0, 0);
    message.parentId = parentId;
    this.#messages.push(message);
    this.#origins.push(origin);
  }

  /** Reads a line as the reader of any session does, and says whether it is a record. */
  #addParsed(text: string, origin: Message | undefined): boolean {
    const { agent: { format }, source } = this.source, isLarge = source.size > LARGE_BYTES;
    // A line break inside would make two lines of it, and neither whole.
    const record = text.includes("\n") ? undefined : parseObject(text);
    const message = indexRecord(format, record, heldFor(origin, isLarge), this.#messages.length, 0, 0);
    if (record) format.learn(record, this.#about);
    if (isLarge) shareWithEarlier(message, this.#messages);
    if (isLarge && origin) shareWithOrigin(message, origin);
    this.#messages.push(message);
    this.#origins.push(origin);
    return record !== undefined;
  }
}

/** Text is held wherever the origin's is, so that the check can compare the two whole. */
function heldFor(origin: Message | undefined, isLarge: boolean): Held {
  if (origin?.blocks[0]?.text !== undefined) return "all";
  return isLarge && origin?.blocks.every(({ text }) => text === undefined) ? "none" : "answers";
}
