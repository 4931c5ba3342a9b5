import { PareError } from "../errors.ts";
import type { SessionFile } from "../model/session.ts";
import { type EditLogEntry, readEditLog } from "../storage/edit_log.ts";
import type { Entry } from "./listing/entry.ts";
import type { StampedFile } from "./listing/stamp_files.ts";

/** How a fork came about. Times are in milliseconds. */
interface Forking {
  readonly id: string;
  readonly origin: string;
  readonly time: number;
  /** A prompt after this time is not in the fork. */
  readonly covers: number;
}

/**
 * Which sessions have taken the place of which. The log knows the forks that pare made, even through members that are
 * gone, and so no file has to be read for those. Other forks are learnt from their entries.
 */
export class Lineages {
  readonly #files = new Map<string | undefined, SessionFile>();
  readonly #forkings = new Map<string, Forking>();
  readonly #byOrigin = new Map<string, Forking[]>();

  /** Only the sessions among `files` can supersede another. */
  constructor(files: readonly StampedFile[]) {
    for (const { file } of files) this.#files.set(file.id, file);
    for (const entry of loggedEntries()) {
      if (entry.event !== "fork" || entry.fork_id === undefined || entry.session_id === undefined) continue;
      const time = Date.parse(entry.time), covers = Date.parse(entry.source_time ?? entry.time);
      this.#add({ id: entry.fork_id, origin: entry.session_id, time, covers });
    }
  }

  learn({ session_id: id, fork_origin: origin, forked_at }: Entry): void {
    const time = Date.parse(forked_at ?? "");
    if (origin !== null && !Number.isNaN(time)) this.#add({ id, origin, time, covers: time });
  }

  /**
   * The session that supersedes this one: its latest fork, if it has had no prompt since. A fork that has had none of its
   * own also gives way to a later fork of the same source.
   */
  successorOf(entry: Entry): SessionFile | undefined {
    const own = this.#forkings.get(entry.session_id), forks = this.#byOrigin.get(entry.session_id) ?? [];
    if (!own && !forks.length) return undefined;
    const asked = Date.parse(entry.last_prompt_at ?? entry.last_active ?? entry.modified);
    const fork = this.#latestOf(forks.filter(({ covers }) => asked <= covers));
    if (fork || !own || asked > own.covers) return fork;
    const sibling = this.#latestOf(this.#byOrigin.get(own.origin)!.filter(({ time }) => time > own.time));
    return sibling?.agent.name === entry.agent ? sibling : undefined;
  }

  /** The entry itself, unless it must say something else about what supersedes it. */
  marked<Marked extends Entry>(entry: Marked): Marked {
    const superseded_by = this.successorOf(entry)?.id ?? null;
    return superseded_by === entry.superseded_by ? entry : { ...entry, superseded_by };
  }

  #add(forking: Forking): void {
    if (this.#forkings.has(forking.id) || forking.id === forking.origin) return;
    this.#forkings.set(forking.id, forking);
    const siblings = this.#byOrigin.get(forking.origin) ?? [];
    siblings.push(forking);
    this.#byOrigin.set(forking.origin, siblings);
  }

  /** The latest of these forks that can be resumed. The forks of one that is gone stand in for it. */
  #latestOf(forkings: readonly Forking[]): SessionFile | undefined {
    const pending = new Set(forkings);
    let latest: { time: number; file: SessionFile } | undefined;
    for (const { id, time } of pending) {
      const file = this.#files.get(id);
      if (!file) this.#byOrigin.get(id)?.forEach((fork) => pending.add(fork));
      else if (time >= (latest?.time ?? time) && file.agent.client.resume(file.path, id)) latest = { time, file };
    }
    return latest?.file;
  }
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
