import { latestWords } from "../../../plumbing/find/listing/latest_words.ts";
import { type Entry, fileOf } from "../../../plumbing/find/ls_sessions.ts";
import type { Part } from "../../../plumbing/model/block.ts";

const MESSAGES = 12;
/** Longer than the time between the repeats of a key that is held down. */
const REST_MS = 40;

/** The latest messages of the sessions on which the cursor rests. No key waits for a file. */
export class Previews {
  readonly #words = new WeakMap<Entry, readonly Part[]>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly onRead: () => void) {}

  /** Empty until they have been read, which `onRead` announces. */
  of(entry: Entry): readonly Part[] {
    this.dispose();
    if (!this.#words.has(entry)) this.#timer = setTimeout(() => this.#read(entry), REST_MS);
    return this.#words.get(entry) ?? [];
  }

  dispose(): void {
    clearTimeout(this.#timer);
  }

  async #read(entry: Entry): Promise<void> {
    // A file that cannot be read has no preview. Opening it names the cause.
    this.#words.set(entry, await Promise.try(() => latestWords(fileOf(entry), MESSAGES)).catch(() => []));
    this.onRead();
  }
}
