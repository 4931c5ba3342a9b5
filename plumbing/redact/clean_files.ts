// Nearly every file holds no secret. Two threads rule those out, from both ends of the list, and neither waits for the other.
import { readFully } from "../jsonl/byte_source.ts";
import { FILES_WORTH_A_THREAD, SecondThread } from "../second_thread.ts";
import type { SecretFinder } from "../secrets/secret_finder.ts";

/** gzip and zstd. */
const PACKED_STARTS = [0x1f, 0x28];

export interface CleanFilesJob {
  readonly paths: readonly string[];
  readonly secrets: readonly string[];
  /** By path: 1 once the file is known to hold none of the secrets. */
  readonly clean: Uint8Array;
}

/** The files that need no closer look. */
export class CleanFiles {
  readonly #job: CleanFilesJob;
  readonly #helper?: Disposable;

  constructor(paths: readonly string[], secrets: readonly string[], readonly finder: SecretFinder) {
    this.#job = { paths, secrets, clean: new Uint8Array(new SharedArrayBuffer(paths.length)) };
    if (paths.length < FILES_WORTH_A_THREAD) return;
    this.#helper = new SecondThread(new URL("./clean_files_worker.ts", import.meta.url), this.#job);
  }

  /** `at` is a position in the list of paths. */
  has(at: number): boolean {
    return isClean(this.#job, at, this.finder);
  }

  [Symbol.dispose](): void {
    this.#helper?.[Symbol.dispose]();
  }
}

/** Whether the file is plain, can be read, and holds none of the secrets. */
export function isClean({ paths, clean }: CleanFilesJob, at: number, finder: SecretFinder): boolean {
  if (Atomics.load(clean, at)) return true;
  try {
    using file = Deno.openSync(paths[at]);
    const read = (into: Uint8Array, offset: number): void => {
      if (!readFully(file, into, offset) || (offset === 0 && PACKED_STARTS.includes(into[0]))) throw new Error();
    };
    if (finder.findIn({ size: file.seekSync(0, Deno.SeekMode.End), read }).length) return false;
  } catch {
    return false; // the closer look unpacks it, or says what is wrong
  }
  Atomics.store(clean, at, 1);
  return true;
}
