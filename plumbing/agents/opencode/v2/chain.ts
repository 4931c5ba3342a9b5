import { asString, type Json } from "../../../jsonl/json.ts";
import { createdAt } from "../common/describe.ts";
import { IdMaker } from "../ids.ts";

/** Joins messages into a session of 2.x, which takes them in the order of the file. */
export class Chain {
  readonly #ids: IdMaker;
  /** The agent and the model of the latest response, for the screen to show with a composed one. */
  #author: Json = {};

  /** With `keepsIds`, messages from the source keep theirs. */
  constructor(sessionId: string, readonly keepsIds = false) {
    this.#ids = new IdMaker(sessionId);
  }

  /** A composed message, in its place after the latest. */
  add(composed: Json): Json {
    return this.keep(composed.type === "assistant" ? { ...composed, ...this.#author } : composed);
  }

  /** A message, in its place after the latest. Without counters, the client estimates the context from the content. */
  keep({ tokens: _tokens, ...record }: Json): Json {
    if (record.type === "assistant") this.#author = { agent: record.agent, model: record.model };
    const id = (this.keepsIds ? asString(record.id) : undefined) ?? this.#ids.next("msg", createdAt(record) ?? 0);
    return { ...record, id };
  }
}
