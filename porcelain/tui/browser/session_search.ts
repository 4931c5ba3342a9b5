import { isSameEntry } from "../../../plumbing/find/listing/entry.ts";
import type { Entry } from "../../../plumbing/find/ls_sessions.ts";
import { foldCase } from "../../../plumbing/find/search/fold_case.ts";
import { keywordsOf } from "../../../plumbing/find/search/query.ts";
import type { ShownEntry } from "../../listing/details_line.ts";
import type { Catalog } from "./catalog.ts";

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
