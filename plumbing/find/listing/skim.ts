import type { ByteSource } from "../../jsonl/byte_source.ts";
import type { Json } from "../../jsonl/json.ts";
import type { Agent } from "../../model/agent.ts";
import type { Part } from "../../model/block.ts";
import { requestIn } from "../../model/listing.ts";
import type { About, SessionFile } from "../../model/session.ts";
import { opening } from "../../model/text.ts";
import { openSession } from "../../read/read_session.ts";
import { textSearch } from "./byte_search.ts";
import { type Line, LineReader } from "./line_reader.ts";

/** The search for a prompt or a label ends this far from either end. */
const FAR_BYTES = 1 << 28;
/** No more traffic than this is parsed for a time, or in the hope of a prompt. */
const TRAFFIC_BYTES = 1 << 24;
/** An entry shows this much of a prompt. */
export const PROMPT_LENGTH = 20_000;

export interface Skim {
  readonly about: About;
  /** Of each prompt, a little more than an entry shows. */
  readonly firstPrompt?: string;
  readonly lastPrompt?: string;
  readonly lastPromptAt?: string;
  readonly started?: string;
  readonly lastActive?: string;
  /** Whether the user asked anything, as far as can be told. */
  readonly asked: boolean;
  /** The lines that it was read from, starting with that of the first prompt. */
  readonly lines: readonly Line[];
}

/** Reads a session from each end as far as the nearest prompt, and between those its latest labels. */
export function skim(agent: Agent, source: ByteSource): Skim {
  using lines = new LineReader(source);
  const head = new Side(agent, lines), tail = new Side(agent, lines), floor = head.readForwards();
  // A fork of a compacted session may have all its prompts inside a line that passes for traffic.
  if (!head.asked && agent.format.listing?.traffic && lines.size <= TRAFFIC_BYTES) {
    const listing = { ...agent.format.listing, traffic: undefined };
    return skim({ ...agent, format: { ...agent.format, listing } }, source);
  }
  tail.readLabels(tail.readBackwards(floor), Math.max(floor, lines.size - FAR_BYTES));
  const about: About = {};
  for (const { record } of [...head.taken, ...tail.taken.toReversed()]) agent.format.learn(record, about);
  return {
    about,
    firstPrompt: startOf(head.prompt),
    lastPrompt: startOf(tail.prompt ?? head.prompt),
    lastPromptAt: tail.prompt === undefined ? head.promptTime : tail.promptTime,
    started: startTime(head),
    lastActive: tail.time ?? head.taken.findLast(({ time }) => time)?.time,
    asked: head.asked || floor < lines.size,
    lines: [...head.taken.toReversed(), ...tail.taken.toReversed()],
  };
}

/** What one end of a session says, given its lines from that end inwards. */
class Side {
  readonly taken: (Line & { readonly record: Json; readonly type: string; readonly time?: string })[] = [];
  prompt?: string;
  promptTime?: string;
  time?: string;
  asked = false;

  constructor(readonly agent: Agent, readonly lines: LineReader) {}

  /** Reads up to the first prompt, and gives the offset after it. */
  readForwards(): number {
    let end = 0;
    while (end < Math.min(this.lines.size, FAR_BYTES) && this.prompt === undefined) {
      const start = end;
      end = this.lines.next(start);
      this.#take(start, end);
    }
    return end;
  }

  /** Reads back to the last prompt, or to `floor`, and gives the offset at which it stopped. */
  readBackwards(floor: number): number {
    let end = this.lines.size;
    while (end > floor && this.lines.size - end < FAR_BYTES) {
      for (const start of this.lines.startsBefore(end, floor).reverse()) {
        this.#take(start, end);
        if (this.prompt !== undefined) return start;
        end = start;
      }
    }
    return end;
  }

  /** Takes the latest line of each label that has not been seen, from between `floor` and `end`. */
  readLabels(end: number, floor: number): void {
    const { agent: { format }, lines } = this, labels = format.listing?.labels ?? [];
    const missing = new Set(labels.filter((label) => !this.taken.some(({ type }) => type === label)));
    if (!missing.size) return;
    const search = textSearch(labels.map((label) => `"${label}"`));
    for (const hit of lines.findBack(search, end, floor)) {
      if (!missing.has(lines.opening(hit, end).split('"', 2)[1])) continue;
      const line = lines.lineAround(hit, 0);
      const record = line.end - line.start <= TRAFFIC_BYTES ? lines.abridged(line.start, line.end) : undefined;
      const type = record && format.describe(record).type;
      if (type && missing.delete(type)) this.taken.push({ ...line, record, type });
      if (!missing.size) return;
    }
  }

  #take(start: number, end: number): void {
    const { agent: { format }, lines } = this;
    const mayAsk = !format.listing?.traffic?.test(lines.opening(start, end));
    const mayDate = this.time === undefined && end - start <= TRAFFIC_BYTES;
    const record = (mayAsk || mayDate) && lines.abridged(start, end);
    if (!record) return;
    const { type, timestamp } = format.describe(record), time = timestamp ?? undefined;
    this.taken.push({ start, end, record, type, time });
    this.time ??= time;
    if (mayAsk) this.#lookForPrompt(record, end);
    if (this.prompt !== undefined) this.promptTime = time;
  }

  #lookForPrompt(record: Json, end: number): void {
    const parts = this.agent.format.parts(record);
    const typed = parts.filter(isPrompt), command = parts.find(({ command }) => command);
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
      const end = lines.next(start), record = lines.abridged(start, end) ?? {}, about: About = {};
      start = end;
      if (agent.format.parts(record).some((part) => isPrompt(part) || part.command)) return false;
      agent.format.learn(record, about);
      if (about.model !== undefined) return true;
    }
    return false;
  }
}

/** A header's time, or else the earliest: Claude Code may put lines of a later time before the first prompt. */
function startTime({ agent, taken, time: first }: Side): string | undefined {
  if (taken[0]?.time && agent.format.describe(taken[0].record).fixed) return first;
  return taken.reduce((earliest, { time }) => Date.parse(time!) < Date.parse(earliest!) ? time : earliest, first);
}

function startOf(prompt: string | undefined): string | undefined {
  return prompt && opening(prompt, PROMPT_LENGTH + 2);
}

function isPrompt({ kind, flaw }: Part): boolean {
  return kind === "prompt" && flaw !== "empty-content";
}

/** The search ends this far from the end of the file. */
const REACH_BYTES = 1 << 20;

/** The last `count` prompts and answers in a session's file, the latest first, whatever branch they are on. */
export async function latestWords(file: SessionFile, count: number): Promise<Part[]> {
  using lines = new LineReader(await openSession(file));
  const words: Part[] = [];
  for (let end = lines.size; end > 0 && lines.size - end < REACH_BYTES && words.length < count;) {
    for (const start of lines.startsBefore(end, 0).reverse()) {
      const record = words.length < count && end - start < REACH_BYTES ? lines.record(start, end) : undefined;
      if (record) words.push(...file.agent.format.parts(record).filter(isSaid).reverse());
      end = start;
    }
  }
  return words.slice(0, count);
}

function isSaid({ kind, text }: Part): boolean {
  return (kind === "prompt" || kind === "answer") && text.trim() !== "";
}
