// Nearly every file holds no secret. Two threads rule those out, from both ends of the list, and neither waits for the other.
import { readFully } from "../jsonl/byte_source.ts";
import type { TemporaryFiles } from "../model/store.ts";
import { SecretFinder } from "../secrets/secret_finder.ts";
import { isPacked } from "./content.ts";
import { TemporaryNames } from "./temporary_names.ts";

export const [UNKNOWN, CLEAN, CLEAN_BUT_NAMES_OTHERS] = [0, 1, 2];

export interface CleanFilesJob {
  readonly paths: readonly string[];
  readonly secrets: readonly string[];
  readonly temporary: readonly TemporaryFiles[];
  /** By path: one of the three above. */
  readonly verdicts: Uint8Array;
}

/** The files that need no closer look: they are plain, can be read, and hold none of the secrets. */
export class CleanFiles {
  readonly finder: SecretFinder;
  readonly #names: TemporaryNames;

  constructor(readonly job: CleanFilesJob) {
    this.finder = new SecretFinder(job.secrets);
    this.#names = new TemporaryNames(job.temporary);
  }

  /** `at` is a position in the list of paths. */
  verdictOf(at: number): number {
    const { paths, verdicts } = this.job;
    if (at >= paths.length) return UNKNOWN;
    return Atomics.load(verdicts, at) || Atomics.store(verdicts, at, this.#search(paths[at]));
  }

  #search(path: string): number {
    let verdict = CLEAN;
    const see = (chunk: Uint8Array): void => {
      if (verdict === CLEAN && this.#names.pathsIn(chunk).length) verdict = CLEAN_BUT_NAMES_OTHERS;
    };
    try {
      using file = Deno.openSync(path);
      const read = (into: Uint8Array, offset: number): void => {
        if (!readFully(file, into, offset) || (offset === 0 && isPacked(into, path))) throw new Error();
      };
      return this.finder.findIn({ size: file.seekSync(0, Deno.SeekMode.End), read }, see).length ? UNKNOWN : verdict;
    } catch {
      return UNKNOWN; // the closer look unpacks it, or says what is wrong
    }
  }
}
