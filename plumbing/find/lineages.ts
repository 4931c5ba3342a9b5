import { agentNamed } from "../agents/mod.ts";
import { PareError } from "../errors.ts";
import { fileSource } from "../jsonl/byte_source.ts";
import { parseRecord } from "../jsonl/parse_record.ts";
import { scanLines } from "../jsonl/scan_lines.ts";
import type { Part } from "../model/block.ts";
import type { SessionFile } from "../model/session.ts";
import { type EditLogEntry, readEditLog } from "../storage/edit_log.ts";
import type { Entry } from "./listing/entry.ts";
import type { StampedFile } from "./listing/stamp_files.ts";

/** Where a session ended at some moment. */
export interface End {
  /** In milliseconds. No line had a later time. */
  readonly time: number;
  /** In bytes, if that was recorded. */
  readonly size?: number;
}

/** How a fork came about. */
interface Forking {
  readonly id: string;
  readonly origin: string;
  readonly sourcePath?: string;
  /** Of the source, and of the fork, when that was written. */
  readonly source: End;
  readonly fork: End;
  /** It is a trim that dropped nothing. */
  readonly plain?: boolean;
}

/** Where no size was recorded, so much of a session's end is searched for later work. */
const TAIL_BYTES = 1 << 18;

/**
 * Which sessions have taken the place of which. The log knows the forks that pare made, even through members that are
 * gone, and so no file has to be read for those. Other forks are learnt from their entries.
 */
export class Lineages {
  readonly #files: Map<string | undefined, StampedFile[]>;
  readonly #forkings = new Map<string, Forking>();
  readonly #byOrigin = new Map<string, Forking[]>();

  /** Only the sessions among `files` can supersede another. */
  constructor(files: readonly StampedFile[]) {
    this.#files = Map.groupBy(files, ({ file }) => file.id);
    for (const entry of loggedEntries()) {
      if (entry.event !== "fork" || entry.fork_id === undefined || entry.session_id === undefined) continue;
      const { fork_id: id, session_id: origin, source_path: sourcePath, plain } = entry;
      const source = { time: Date.parse(entry.source_time ?? entry.time), size: entry.source_size };
      this.#add({ id, origin, sourcePath, plain, source, fork: { time: Date.parse(entry.time), size: entry.size } });
    }
  }

  learn({ session_id: id, fork_origin: origin, forked_at }: Entry): void {
    const end = { time: Date.parse(forked_at ?? "") };
    if (origin !== null && !Number.isNaN(end.time)) this.#add({ id, origin, source: end, fork: end });
  }

  /**
   * The session that supersedes this one: its latest fork, if it has had no work since. A plain trim with no work of its
   * own also gives way to a later fork of the same source.
   */
  successorOf(entry: Entry): SessionFile | undefined {
    const own = this.#forkings.get(entry.session_id), forks = this.#byOrigin.get(entry.session_id) ?? [];
    // Copies of a session have its id, and may have gone another way.
    const isAlone = (this.#files.get(entry.session_id)?.length ?? 1) === 1;
    const ownForks = forks.filter(({ sourcePath }) => isAlone || sourcePath === entry.path);
    const fork = this.#latestOf(ownForks.filter(({ source }) => !hasWorkAfter(entry, source)));
    if (fork || !own?.plain || !isAlone) return fork;
    const sibling = this.#latestOf(this.#byOrigin.get(own.origin)!.filter(({ fork }) => fork.time > own.fork.time));
    return sibling?.agent.name === entry.agent && !hasWorkAfter(entry, own.fork) ? sibling : undefined;
  }

  /** The entry itself, unless it must say something else about what supersedes it. */
  marked<Marked extends Entry>(entry: Marked): Marked {
    const superseded_by = this.successorOf(entry)?.id ?? null;
    return superseded_by === entry.superseded_by ? entry : { ...entry, superseded_by };
  }

  #add(forking: Forking): void {
    if (this.#forkings.has(forking.id) || forking.id === forking.origin) return;
    this.#forkings.set(forking.id, forking);
    this.#byOrigin.getOrInsert(forking.origin, []).push(forking);
  }

  /** The latest of these forks that can be resumed. The forks of one that is gone stand in for it. */
  #latestOf(forkings: readonly Forking[]): SessionFile | undefined {
    const pending = new Set(forkings);
    let latest: { time: number; file: SessionFile } | undefined;
    for (const { id, fork: { time } } of pending) {
      const file = this.#files.get(id)?.[0].file;
      if (!file) this.#byOrigin.get(id)?.forEach((fork) => pending.add(fork));
      else if (time >= (latest?.time ?? time) && file.agent.client.resume(file.path, id)) latest = { time, file };
    }
    return latest?.file;
  }
}

/** Whether a session has a prompt, an answer or a step in the lines after `end`, or is not what it was up to there. */
export function hasWorkAfter({ agent, path, size, last_active }: Entry, end: End): boolean {
  const { format } = agentNamed(agent)!, isLater = (time: string | null): boolean => Date.parse(time ?? "") > end.time;
  const isPlainFile = size !== null && path.endsWith(".jsonl"), knownSize = isPlainFile ? end.size : undefined;
  if (knownSize !== undefined && size! < knownSize) return true;
  if ((knownSize === undefined || size === knownSize) && !isLater(last_active)) return false;
  if (!isPlainFile || size === knownSize) return true;
  let hasWork = false;
  try {
    const source = fileSource(path), from = Math.min(knownSize ?? Math.max(0, source.size - TAIL_BYTES), source.size);
    scanLines(source, (bytes) => {
      const record = parseRecord(bytes);
      if (!record) return hasWork = knownSize !== undefined;
      const isNew = knownSize !== undefined || isLater(format.describe(record).timestamp);
      return hasWork = isNew && format.parts(record).some(isWork);
    }, { from });
    return hasWork;
  } catch (error) {
    if (error instanceof PareError) return true;
    throw error;
  }
}

/** A `!` command, or a slash command that starts no work, is none. */
function isWork({ kind, command }: Part): boolean {
  return kind === "answer" || kind === "call" || kind === "result" || (kind === "prompt" && !command);
}

/** A listing does not depend on the state folder. */
function loggedEntries(): EditLogEntry[] {
  try {
    return readEditLog();
  } catch (error) {
    if (error instanceof PareError) return [];
    throw error;
  }
}

/**
 * Search results without the sessions whose successor was found too. That takes the best place among them. A source
 * stays if only it was found, since its fork may have folded the words away.
 */
export function oneForEachLineage<Found extends Entry>(entries: readonly Found[]): Found[] {
  const byId = new Map<string | null, Found>(entries.map((entry) => [entry.session_id, entry]));
  const endOf = (entry: Found): Found => {
    // Files that were edited by hand can name each other. A set is iterated as it grows, and takes none twice.
    const chain = new Set([entry]);
    for (const member of chain) chain.add(byId.get(member.superseded_by) ?? member);
    return [...chain].at(-1)!;
  };
  return [...new Set(entries.map(endOf))];
}
