import { type Json, parseObject } from "../jsonl/json.ts";
import type { ForkLine } from "../model/format.ts";
import type { Plan } from "../model/plan.ts";
import { type About, type Message, type Session, UNREADABLE } from "../model/session.ts";
import { blocksOf, type Held, LARGE_BYTES, linkSession, toMessage } from "../read/index_session.ts";
import { shareWithEarlier, shareWithOrigin } from "../read/share_values.ts";
import { EnvelopeCheck } from "./envelope_check.ts";
import { keepsBytes, lineText, originOf, unpatchedText } from "./line_text.ts";

/** A fork as a session without bodies, and for each of its messages the one that it came from. */
export interface IndexedFork {
  readonly session: Session;
  readonly origins: readonly (Message | undefined)[];
}

/** Indexes a fork line by line, so that it can be measured and checked like any session before it exists. */
export class ForkIndexer {
  readonly #messages: Message[] = [];
  readonly #origins: (Message | undefined)[] = [];
  readonly #about: About;
  readonly #envelopes?: EnvelopeCheck;

  constructor(readonly source: Session, readonly id: string) {
    this.#about = { ...source.about, usage: undefined };
    const { envelope } = source.agent.format;
    this.#envelopes = envelope && new EnvelopeCheck(envelope);
  }

  /** Makes the text of a line, and indexes the line from that very text. Undefined if it keeps its source's bytes. */
  addLine(plan: Plan, line: ForkLine): string | undefined {
    const origin = originOf(line);
    if (origin && keepsBytes(plan, line)) return void this.addKept(origin);
    const unpatched = unpatchedText(this.source, line), text = lineText(plan, line, unpatched);
    const parse = (): boolean => this.#addText(text, origin);
    if (this.#envelopes && "kept" in line && !this.source.revised.has(line.kept)) {
      const unparsed = this.#envelopes.readOrParse(line.kept.type, unpatched, text, parse);
      if (unparsed) this.addKept(line.kept, unparsed.parentId);
    } else parse();
    return text;
  }

  /** Reads a line with the reader that reads any session, and says whether it is a record. */
  #addText(text: string, origin: Message | undefined): boolean {
    // A line break inside would make two lines of it, and neither whole.
    const record = text.includes("\n") ? undefined : parseObject(text);
    this.addRecord(record, origin, true);
    return record !== undefined;
  }

  /** With `compared`, the text is held wherever the origin's is, so that the two can be compared whole. */
  addRecord(record: Json | undefined, origin: Message | undefined, compared = false): void {
    const { format } = this.source.agent;
    const description = record ? format.describe(record) : { ...format.describe({}), type: UNREADABLE };
    const blocks = record ? blocksOf(format, record, this.#heldFor(origin, compared)) : [];
    if (record) format.learn(record, this.#about);
    const message = toMessage(description, blocks, this.#messages.length, 0, 0);
    if (this.source.source.size > LARGE_BYTES) {
      shareWithEarlier(message, this.#messages);
      if (origin) shareWithOrigin(message, origin);
    }
    this.#messages.push(message);
    this.#origins.push(origin);
  }

  #heldFor(origin: Message | undefined, compared: boolean): Held {
    if (compared && origin?.blocks[0]?.text !== undefined) return "all";
    const isLarge = this.source.source.size > LARGE_BYTES;
    return isLarge && origin?.blocks.every(({ text }) => text === undefined) ? "none" : "answers";
  }

  /** Takes a line's description from the source's index. That is exact only for a line that says what its source does. */
  addKept(origin: Message, parentId: string | null = origin.parentId): void {
    const message = toMessage(origin, origin.blocks, this.#messages.length, 0, 0);
    message.parentId = parentId;
    this.#messages.push(message);
    this.#origins.push(origin);
  }

  finish(): IndexedFork {
    const session = linkSession({ ...this.source, id: this.id, about: this.#about, messages: this.#messages });
    return { session, origins: this.#origins };
  }
}
