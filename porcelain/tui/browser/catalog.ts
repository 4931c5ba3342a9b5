import { fileError } from "../../../plumbing/errors.ts";
import type { FindOptions } from "../../../plumbing/find/find_session.ts";
import { activeAt, isSameEntry } from "../../../plumbing/find/listing/entry.ts";
import { findProject, type Project, subfolderIn } from "../../../plumbing/find/listing/find_project.ts";
import { type Entry, type ListingCache, type ListOptions, lsSessions } from "../../../plumbing/find/ls_sessions.ts";
import { foldCase, keywordsOf } from "../../../plumbing/find/search/query.ts";
import type { SearchEntry } from "../../../plumbing/find/search/search_sessions.ts";
import type { ShownEntry } from "../../listing/details_line.ts";

/** More than any screen shows. */
const SCREENFUL = 60;
const REFRESH_MS = 30_000;

/** The sessions on this machine, kept up to date by reading only the files that have changed. */
export class Catalog {
  project: Project = findProject();
  /** Latest first. */
  entries: readonly Entry[] = [];
  /** Unset while there is only a first screenful. */
  isComplete = false;
  /** Why files were left out. */
  failures: string[] = [];
  readonly #cache: ListingCache = new Map();
  #readAt = 0;

  constructor(readonly where: FindOptions) {}

  /** The sessions of this project and its worktrees. */
  get here(): Entry[] {
    return this.entries.filter((entry) => this.#isHere(entry));
  }

  get isStale(): boolean {
    return Date.now() - this.#readAt >= REFRESH_MS ||
      findProject().folders.join("\0") !== this.project.folders.join("\0");
  }

  /** Reads no further than it takes to fill a screen with this project's sessions. */
  async start(): Promise<void> {
    const seen: Entry[] = [];
    const where = (entry: Entry): boolean => {
      seen.push(entry);
      return this.#isHere(entry);
    };
    this.isComplete = (await this.#list({ where, limit: SCREENFUL })).length < SCREENFUL;
    this.entries = seen.sort((a, b) => Date.parse(activeAt(b)) - Date.parse(activeAt(a)));
    if (this.isComplete) this.#readAt = Date.now();
  }

  async refresh(): Promise<void> {
    this.#readAt = Date.now();
    this.project = findProject();
    this.entries = await this.#list({});
    this.isComplete = true;
  }

  /** What `pare search --content` finds. */
  async search(query: string, signal: AbortSignal): Promise<SearchEntry[]> {
    const { searchSessions } = await import("../../../plumbing/find/search/search_sessions.ts");
    const { searchArchived: searchBeyond } = await import("../../../plumbing/recall/search_archived.ts");
    return searchSessions(query, { ...this.where, searchBeyond, content: true, cache: this.#cache, signal });
  }

  originOf({ agent, fork_origin }: Entry): Entry | undefined {
    if (fork_origin === null) return undefined;
    return this.entries.find((entry) => entry.session_id === fork_origin && entry.agent === agent);
  }

  #isHere({ cwd }: Entry): boolean {
    return cwd !== null && subfolderIn(this.project, cwd) !== undefined;
  }

  #list(options: ListOptions): Promise<Entry[]> {
    const failures: string[] = this.failures = [];
    const onUnreadable = (path: string, error: unknown): void =>
      void failures.push(fileError("read", path, error).message);
    return lsSessions({ ...this.where, ...options, sort: "activity", cache: this.#cache, onUnreadable });
  }
}

/** Longer than the time between two keys of a word. */
const REST_MS = 120;
const ID_PART = /^[\da-f][\da-f-]{3,}$/;

/** One query in the browser. Ids and titles match at once, and whole transcripts once the typing rests. */
export class SessionSearch {
  entries: readonly ShownEntry[];
  isDone = false;
  /** Settles when `entries` are complete, or the search was stopped. */
  readonly finished: Promise<void>;
  readonly #stopper = new AbortController();

  constructor(catalog: Catalog, readonly query: string) {
    const part = query.trim().toLowerCase(), words = keywordsOf(query);
    const byId = ID_PART.test(part) ? catalog.entries.filter(({ session_id }) => session_id.startsWith(part)) : [];
    const byTitle = catalog.entries.filter(({ title }) => words.every((word) => foldCase(title).includes(word)));
    this.entries = [...new Set([...byId, ...byTitle])];
    this.finished = this.#searchContent(catalog, byId);
  }

  stop(): void {
    this.#stopper.abort();
  }

  async #searchContent(catalog: Catalog, byId: readonly Entry[]): Promise<void> {
    const { signal } = this.#stopper;
    await new Promise((resolve) => setTimeout(resolve, REST_MS));
    try {
      signal.throwIfAborted();
      const found = await catalog.search(this.query, signal);
      this.entries = [...byId, ...found.filter((entry) => !byId.some((other) => isSameEntry(entry, other)))];
      this.isDone = true;
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }
}
