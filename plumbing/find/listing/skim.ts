import type { ByteSource } from "../../jsonl/byte_source.ts";
import type { Json } from "../../jsonl/json.ts";
import type { Agent } from "../../model/agent.ts";
import type { Part } from "../../model/block.ts";
import type { About } from "../../model/session.ts";
import { LineReader } from "./line_reader.ts";

/** So much of each end is searched for titles, even past a prompt. */
const NEAR_BYTES = 1 << 16;
/** The search for a prompt ends this far from either end. */
const FAR_BYTES = 1 << 28;
/** No line that names a session is longer. */
const TITLE_LINE_BYTES = 600;
/** No more traffic than this is parsed for a time, or in the hope of a prompt. */
const TRAFFIC_BYTES = 1 << 24;

export interface Skim {
  readonly about: About;
  readonly firstPrompt?: string;
  readonly lastPrompt?: string;
  readonly started?: string;
  readonly lastActive?: string;
  /** Whether the user asked anything, as far as can be told. */
  readonly asked: boolean;
}

/** Reads a session from each end as far as the nearest prompt, and parses as few lines as it can. */
export function skim(agent: Agent, source: ByteSource): Skim {
  using lines = new LineReader(source);
  const head = new End(agent, lines), tail = new End(agent, lines);
  let start = 0, end = lines.size;
  while (start < Math.min(end, FAR_BYTES) && head.prompt === undefined) head.take(start, start = lines.next(start));
  // A fork of a compacted session may have all its prompts inside a line that passes for traffic.
  if (!head.asked && agent.format.traffic && lines.size <= TRAFFIC_BYTES) {
    return skim({ ...agent, format: { ...agent.format, traffic: undefined } }, source);
  }
  const floor = start;
  while (start < Math.min(end - NEAR_BYTES, NEAR_BYTES)) head.take(start, start = lines.next(start));
  while (end > floor && lines.size - end < (tail.prompt === undefined ? FAR_BYTES : NEAR_BYTES)) {
    for (const start of lines.startsBefore(end, floor).reverse()) {
      tail.take(start, end);
      end = start;
    }
  }
  const about: About = {};
  for (const record of [...head.records, ...tail.records.reverse()]) agent.format.learn(record, about);
  return {
    about,
    firstPrompt: head.prompt,
    lastPrompt: tail.prompt ?? head.prompt,
    started: head.time,
    lastActive: tail.time ?? latestTime(agent, head.records),
    asked: head.asked || floor < lines.size,
  };
}

/** What one end of a session says, given its lines from that end inwards. */
class End {
  readonly records: Json[] = [];
  prompt?: string;
  time?: string;
  asked = false;

  constructor(readonly agent: Agent, readonly lines: LineReader) {}

  take(start: number, end: number): void {
    const { agent, lines } = this, length = end - start;
    const mayTell = this.prompt === undefined || length <= TITLE_LINE_BYTES;
    const telling = mayTell && !agent.format.traffic?.test(lines.opening(start, end));
    const record = (telling || (this.time === undefined && length <= TRAFFIC_BYTES)) && lines.abridged(start, end);
    if (!record) return;
    this.records.push(record);
    this.time ??= agent.format.describe(record).timestamp ?? undefined;
    if (telling && this.prompt === undefined) this.#lookForPrompt(record, end);
  }

  #lookForPrompt(record: Json, end: number): void {
    const parts = this.agent.format.parts(record),
      typed = parts.filter(isPrompt),
      command = parts.find(({ command }) => command);
    if (typed.length) this.prompt = typed.map(({ text }) => text).join("\n");
    else if (command && this.#isAnswered(end)) this.prompt = command.text;
    // A fork may hold only the summary of what was asked, and a prompt may be only an image.
    this.asked ||= this.prompt !== undefined ||
      parts.some(({ kind, use, callId }) => use === "summary" || (kind === "image" && callId === undefined));
  }

  /** Whether a model answers, from `start` on, before the user says anything else. */
  #isAnswered(start: number): boolean {
    const { agent, lines } = this;
    while (start < lines.size) {
      const record = lines.abridged(start, start = lines.next(start)) ?? {}, about: About = {};
      if (agent.format.parts(record).some((part) => isPrompt(part) || part.command)) return false;
      agent.format.learn(record, about);
      if (about.model !== undefined) return true;
    }
    return false;
  }
}

function isPrompt({ kind, flaw }: Part): boolean {
  return kind === "prompt" && flaw !== "empty-content";
}

function latestTime(agent: Agent, records: readonly Json[]): string | undefined {
  return records.map((record) => agent.format.describe(record).timestamp).findLast(Boolean) ?? undefined;
}
