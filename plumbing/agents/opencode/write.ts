import { asObject, asString, isObject, type Json } from "../../jsonl/json.ts";
import { readRecord } from "../../model/bodies.ts";
import type { ForkLine, ForkWriter } from "../../model/format.ts";
import type { Fork, Plan } from "../../model/plan.ts";
import { Chain1, Chain2 } from "./chain.ts";
import { blankHeader, forkHeader } from "./compose.ts";
import {
  compactionOf,
  type Facts,
  infoOf,
  type OpenCodeMessage,
  type OpenCodeSession,
  sessionVersion,
} from "./describe.ts";
import { editRecord } from "./edit_record.ts";
import { IdMaker } from "./ids.ts";

/** No line keeps its bytes: an import refuses, or silently skips, a message whose id is in the database. */
export class OpenCodeWriter implements ForkWriter<Facts> {
  readonly #chain: Chain1 | Chain2;
  /** The turns in which anything changes. */
  readonly #changedTurns: Set<number | null>;
  /** For the first message that a compaction keeps: the id of the first that is written in its place. */
  readonly #firstKept = new Map<string, string | undefined>();
  /** Those of them that have been passed with nothing written since. */
  #waiting: string[] = [];

  constructor(readonly session: OpenCodeSession, readonly plan: Plan<Facts>, readonly fork: Fork) {
    const { messages } = session, ids = new IdMaker(fork.id, fork.inPlace);
    this.#chain = sessionVersion(session) === 1 ? chain1(session, ids) : new Chain2(ids);
    this.#changedTurns = new Set(plan.changes.keys().map((index) => messages[index].turn));
    for (const { facts: { keeps } } of messages) if (keeps !== undefined) this.#firstKept.set(keeps, undefined);
  }

  *opening(): Iterable<ForkLine<Facts>> {
    const { session, fork } = this, [first] = session.messages;
    if (first.facts.kind === "header") yield { record: forkHeader(readRecord(session, first), fork), from: first };
    else yield { record: forkHeader(blankHeader(first.facts.version, session.id, session.about.cwd ?? ""), fork) };
  }

  *survivor(message: OpenCodeMessage): Iterable<ForkLine<Facts>> {
    if (message.facts.kind === "header") return;
    const source = readRecord(this.session, message), change = this.plan.changes.get(message.index);
    if (change) editRecord(source, change);
    // A prompt of 1.x holds the diffs of its turn's edits.
    const { info } = source;
    if (isObject(info) && info.role === "user" && this.#changedTurns.has(message.turn)) delete info.summary;
    this.#pass(message);
    const record = this.#chain.keep(source);
    if (message.facts.keeps !== undefined) this.#repoint(record, message);
    yield { record: this.#written(record), from: message };
  }

  dropped(message: OpenCodeMessage): void {
    this.#pass(message);
  }

  added(records: readonly Json[], host: OpenCodeMessage, side: "before" | "after"): Iterable<ForkLine<Facts>> {
    if (side === "before") this.#pass(host);
    return records.map((record) => ({ record: this.#written(this.#chain.add(record)) }));
  }

  #pass({ id }: OpenCodeMessage): void {
    if (id !== null && this.#firstKept.has(id) && this.#firstKept.get(id) === undefined) this.#waiting.push(id);
  }

  #written(record: Json): Json {
    for (const id of this.#waiting) this.#firstKept.set(id, asString(infoOf(record).id));
    this.#waiting = [];
    return record;
  }

  #repoint(compaction: Json, { facts: { keeps, version } }: OpenCodeMessage): void {
    const first = this.#firstKept.get(keeps!);
    if (version === 2) compaction.metadata = { ...asObject(compaction.metadata), keepID: first };
    // While it names a message that never was, 1.x sends all of the history.
    else if (first !== undefined || this.#waiting.includes(keeps!)) compactionOf(compaction)!.tail_start_id = first;
  }
}

function chain1(session: OpenCodeSession, ids: IdMaker): Chain1 {
  const prompt = session.messages.find(({ type }) => type === "user");
  const { agent, model } = asObject(prompt && readRecord(session, prompt).info);
  return new Chain1(ids, { cwd: session.about.cwd ?? "", agent, model });
}
