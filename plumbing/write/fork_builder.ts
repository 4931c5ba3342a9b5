import { parseObject } from "../jsonl/json.ts";
import { decodeLine } from "../jsonl/parse_record.ts";
import type { Fork, ForkLine } from "../model/agent.ts";
import { readBytes } from "../model/bodies.ts";
import type { Plan } from "../model/plan.ts";
import type { Message, Session } from "../model/session.ts";
import { blocksOf, linkSession, toMessage } from "../read/index_session.ts";

/** A fork as a session, and for each of its messages the one that it came from. */
export interface BuiltFork {
  readonly session: Session;
  readonly origins: readonly (Message | undefined)[];
}

// A pair of escapes, a lone one, or any other escape, which must be stepped over.
const SURROGATE_ESCAPES = /\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)|\\./gi;

/**
 * Indexes a fork while its lines are produced. A kept line's description is taken from the source's index and only a
 * changed one is read again, so the fork can be checked like any session at a fraction of the cost.
 */
export class ForkBuilder {
  readonly #messages: Message[] = [];
  readonly #origins: (Message | undefined)[] = [];

  constructor(readonly source: Session, readonly plan: Plan, readonly fork: Fork) {}

  *lines(): Generator<ForkLine> {
    const { source, plan } = this, { agent } = source;
    for (const written of agent.write(source, plan, this.fork)) {
      const origin = originOf(written), index = this.#messages.length;
      const mends = origin && plan.changes.get(origin.index)?.fixes.includes("lone-surrogate");
      const line = mends ? { from: origin, record: parseObject(wellFormed(this.textOf(written)))! } : written;
      this.#origins.push(origin);
      this.#messages.push(
        "kept" in line
          ? Object.assign(toMessage(line.kept, line.kept.blocks, index, 0, 0), line.becomes)
          : toMessage(agent.describe(line.record), blocksOf(agent, line.record, false), index, 0, 0),
      );
      yield line;
    }
  }

  textOf(line: ForkLine): string {
    const text = "kept" in line ? decodeLine(readBytes(this.source, line.kept)) : JSON.stringify(line.record);
    return line.patch ? line.patch(text) : text;
  }

  /** The fork's index. It has no bodies. */
  finish(): BuiltFork {
    const about = { ...this.source.about, usage: undefined };
    return {
      session: linkSession({ ...this.source, id: this.fork.id, about, messages: this.#messages }),
      origins: this.#origins,
    };
  }
}

export function originOf(line: ForkLine): Message | undefined {
  return "kept" in line ? line.kept : line.from;
}

function wellFormed(json: string): string {
  return json.replace(SURROGATE_ESCAPES, (escape, lone?: string) => lone ? "\\ufffd" : escape);
}
