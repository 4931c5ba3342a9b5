import type { ByteSource } from "../../jsonl/byte_source.ts";
import type { Json } from "../../jsonl/json.ts";
import type { Agent } from "../../model/agent.ts";
import type { Part } from "../../model/block.ts";
import { type Labels, requestIn } from "../../model/listing.ts";
import type { About } from "../../model/session.ts";
import { LineReader, type Window } from "./line_reader.ts";

/** The search for a prompt or a label ends this far from either end. */
const FAR_BYTES = 1 << 28;
/** No more traffic than this is parsed for a time, or in the hope of a prompt. */
const TRAFFIC_BYTES = 1 << 24;

export interface Skim {
  readonly about: About;
  readonly firstPrompt?: string;
  readonly lastPrompt?: string;
  readonly lastPromptAt?: string;
  readonly started?: string;
  readonly lastActive?: string;
  /** Whether the user asked anything, as far as can be told. */
  readonly asked: boolean;
}

/**
 * Reads a session from each end as far as the nearest prompt, and between those its latest labels. It parses as few
 * lines as it can.
 */
export function skim(agent: Agent, source: ByteSource, window?: Window): Skim {
  using lines = new LineReader(source, window);
  const head = new End(agent, lines), tail = new End(agent, lines, agent.format.listing?.labels);
  let floor = 0;
  while (floor < Math.min(lines.size, FAR_BYTES) && !head.isComplete) {
    const start = floor;
    floor = lines.next(start);
    head.take(start, floor);
  }
  // A fork of a compacted session may have all its prompts inside a line that passes for traffic.
  if (!head.asked && agent.format.traffic && lines.size <= TRAFFIC_BYTES) {
    return skim({ ...agent, format: { ...agent.format, traffic: undefined } }, source, window);
  }
  let end = lines.size;
  while (end > floor && lines.size - end < FAR_BYTES && !tail.isComplete) {
    const starts = lines.startsBefore(end, floor);
    for (let at = starts.length - 1; at >= 0 && !tail.isComplete; at--) {
      tail.take(starts[at], end);
      end = starts[at];
    }
  }
  const about: About = {};
  for (const record of [...head.records, ...tail.records.reverse()]) agent.format.learn(record, about);
  return {
    about,
    firstPrompt: head.prompt,
    lastPrompt: tail.prompt ?? head.prompt,
    lastPromptAt: tail.prompt === undefined ? head.promptTime : tail.promptTime,
    started: head.time,
    lastActive: tail.time ?? latestTime(agent, head.records),
    asked: head.asked || floor < lines.size,
  };
}

/** What one end of a session says, given its lines from that end inwards. */
class End {
  readonly records: Json[] = [];
  prompt?: string;
  promptTime?: string;
  time?: string;
  asked = false;
  /** The types of label that have not been met yet. */
  #missing: readonly string[];

  constructor(readonly agent: Agent, readonly lines: LineReader, readonly labels?: Labels) {
    this.#missing = labels?.types ?? [];
  }

  get isComplete(): boolean {
    return this.prompt !== undefined && this.#missing.length === 0;
  }

  take(start: number, end: number): void {
    const { agent: { format }, lines } = this;
    const mayAsk = this.prompt === undefined && !format.traffic?.test(lines.opening(start, end));
    const mayDate = this.time === undefined && end - start <= TRAFFIC_BYTES;
    if (!mayAsk && !mayDate && !this.#mayLabel(start, end)) return;
    const record = lines.abridged(start, end);
    if (!record) return;
    const { type, timestamp } = format.describe(record);
    this.records.push(record);
    this.time ??= timestamp ?? undefined;
    if (this.#missing.includes(type)) this.#missing = this.#missing.filter((other) => other !== type);
    if (mayAsk) this.#lookForPrompt(record, end);
    if (mayAsk && this.prompt !== undefined) this.promptTime = timestamp ?? undefined;
  }

  #mayLabel(start: number, end: number): boolean {
    if (!this.labels || !this.#missing.length || end - start > this.labels.longest) return false;
    const type = this.labels.pattern.exec(this.lines.opening(start, end))?.[1];
    return type !== undefined && this.#missing.includes(type);
  }

  #lookForPrompt(record: Json, end: number): void {
    const parts = this.agent.format.parts(record),
      typed = parts.filter(isPrompt),
      command = parts.find(({ command }) => command);
    if (typed.length) this.prompt = requestIn(this.agent, typed.map(({ text }) => text).join("\n"));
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
