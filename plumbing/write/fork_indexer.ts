import { type Json, parseObject } from "../jsonl/json.ts";
import type { ForkLine } from "../model/format.ts";
import { type About, type Message, type Session, UNREADABLE } from "../model/session.ts";
import { blocksOf, LARGE_BYTES, linkSession, toMessage } from "../read/index_session.ts";
import { shareWithEarlier, shareWithOrigin } from "../read/share_values.ts";

/** A fork as a session without bodies, and for each of its messages the one that it came from. */
export interface IndexedFork {
  readonly session: Session;
  readonly origins: readonly (Message | undefined)[];
}

export function originOf(line: ForkLine): Message | undefined {
  return "kept" in line ? line.kept : line.from;
}

/** Indexes a fork line by line, so that it can be measured and checked like any session before it exists. */
export class ForkIndexer {
  readonly #messages: Message[] = [];
  readonly #origins: (Message | undefined)[] = [];
  readonly #about: About;

  constructor(readonly source: Session, readonly id: string) {
    this.#about = { ...source.about, usage: undefined };
  }

  /** Reads a line as it is written, with the reader that reads any session. */
  addText(text: string, origin: Message | undefined): void {
    // A line break inside would make two lines of it, and neither whole.
    this.addRecord(text.includes("\n") ? undefined : parseObject(text), origin, true);
  }

  /** With `compared`, the text is held wherever the origin's is, so that the two can be compared whole. */
  addRecord(record: Json | undefined, origin: Message | undefined, compared = false): void {
    const { format } = this.source.agent;
    const description = record ? format.describe(record) : { ...format.describe({}), type: UNREADABLE };
    const blocks = record ? blocksOf(format, record, compared && origin?.blocks[0]?.text !== undefined) : [];
    if (record) format.learn(record, this.#about);
    const message = toMessage(description, blocks, this.#messages.length, 0, 0);
    if (this.source.source.size > LARGE_BYTES) {
      shareWithEarlier(message, this.#messages);
      if (origin) shareWithOrigin(message, origin);
    }
    this.#messages.push(message);
    this.#origins.push(origin);
  }

  /** Takes a line's description from the source's index. That is exact only for a line that keeps every byte. */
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
