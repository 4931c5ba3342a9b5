import { asObject, asObjects, type Json } from "../../jsonl/json.ts";
import { createdAt } from "./describe.ts";
import type { IdMaker } from "./ids.ts";

export const NO_TOKENS = { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } };

/** Joins messages into a session of 2.x, which takes them in the order of the file. */
export class Chain2 {
  /** The agent and the model of the latest response, for the screen to show with a composed one. */
  #author: Json = {};

  constructor(readonly ids: IdMaker) {}

  /** A composed message, in its place after the latest. */
  add(composed: Json): Json {
    return this.keep(composed.type === "assistant" ? { ...composed, ...this.#author } : composed);
  }

  /** A message, in its place after the latest. Without counters, the client estimates the context from the content. */
  keep({ tokens: _tokens, ...record }: Json): Json {
    if (record.type === "assistant") this.#author = { agent: record.agent, model: record.model };
    return { ...record, id: this.ids.next("msg", createdAt(record) ?? 0, record.id) };
  }
}

/** Joins messages into a session of 1.x, which orders them by their times and then by their ids. */
export class Chain1 {
  /** The new ids of the user's messages, by their old ids. */
  readonly #prompts = new Map<unknown, string>();
  #latestPrompt?: string;
  #latest?: string;
  #time = 0;

  constructor(readonly ids: IdMaker, public setting: Setting) {}

  /** A composed message, in its place after the latest. */
  add(composed: Json): Json {
    const record = toVersion1(composed, this.setting), info = asObject(record.info);
    // Among ids that stay, only the latest time and an id that extends the latest are sure to sort next.
    if (this.ids.keepsIds) {
      const created = this.#latest ? this.#time : createdAt(info)! - 1;
      Object.assign(info, { id: this.#latest && `${this.#latest}0`, time: { created, completed: created } });
    }
    return this.keep(record);
  }

  /** A message, in its place after the latest and without its usage counters. */
  keep(record: Json): Json {
    const info = { ...asObject(record.info) }, sessionID = this.ids.sessionId;
    const created = Math.max(this.#time, createdAt(info) ?? 0);
    const id = this.ids.next("msg", created, info.id);
    this.#time = created;
    this.#latest = id;
    if (info.role === "user") {
      this.#prompts.set(info.id, id);
      this.#latestPrompt = id;
      this.setting = { ...this.setting, agent: info.agent, model: info.model };
    } else {
      info.parentID = (info.parentID && this.#prompts.get(info.parentID)) ?? this.#latestPrompt ?? info.parentID ?? id;
      info.tokens = NO_TOKENS;
    }
    const owner = { sessionID, messageID: id };
    const renewed = (node: Json): Json => ({ ...node, id: this.ids.next("prt", created, node.id), ...owner });
    const parts = asObjects(record.parts).map((node) => {
      const state = asObject(node.state), attachments = asObjects(state.attachments);
      return renewed(
        attachments.length ? { ...node, state: { ...state, attachments: attachments.map(renewed) } } : node,
      );
    });
    return { ...record, info: { ...info, id, sessionID, time: { ...asObject(info.time), created } }, parts };
  }
}

/** What every message of 1.x must say about its surroundings. */
interface Setting {
  readonly cwd: string;
  readonly agent: unknown;
  /** `{providerID, modelID}`. The client goes on with that of the last prompt, and fails if the user lacks it. */
  readonly model: unknown;
}

/** A composed message in the form of 1.x, without ids. */
function toVersion1({ type, time, text, content, finish }: Json, { cwd, agent, model }: Setting): Json {
  if (type !== "assistant") {
    const synthetic = type === "synthetic" || undefined;
    return { info: { role: "user", time, agent, model }, parts: [{ type: "text", text, synthetic }] };
  }
  const { providerID, modelID } = asObject(model), path = { cwd, root: cwd };
  return {
    info: {
      role: "assistant",
      time,
      providerID,
      modelID,
      mode: agent,
      agent,
      path,
      cost: 0,
      tokens: NO_TOKENS,
      finish,
    },
    parts: asObjects(content).map((node) => node.type === "tool" ? shellPart(node) : node),
  };
}

function shellPart({ id, state, time }: Json): Json {
  const { status, input, content } = asObject(state), { command } = asObject(input), { created } = asObject(time);
  const [{ text: output }] = asObjects(content);
  // The screen shows the output that is in `metadata`.
  const metadata = { output, exit: 0 };
  return {
    type: "tool",
    callID: id,
    tool: "bash",
    state: { status, input, output, title: command, metadata, time: { start: created, end: created } },
  };
}
