// Nearly every file holds no secret. Two threads rule those out, from both ends of the list, and neither waits for the other.
import { readFully } from "../jsonl/byte_source.ts";
import type { SecretFinder } from "../secrets/secret_finder.ts";

/** With fewer files, the work is done before a second thread has started. */
const WORTH_A_THREAD = 300;
/** gzip and zstd. */
const PACKED_STARTS = [0x1f, 0x28];

export interface SieveJob {
  readonly paths: readonly string[];
  readonly secrets: readonly string[];
  /** By path: 1 once the file is known to hold none of the secrets. */
  readonly clean: Uint8Array;
}

/** Says which files need a closer look. */
export class Sieve {
  readonly #job: SieveJob;
  readonly #worker?: Worker;

  constructor(paths: readonly string[], secrets: readonly string[], readonly finder: SecretFinder) {
    this.#job = { paths, secrets, clean: new Uint8Array(new SharedArrayBuffer(paths.length)) };
    if (paths.length < WORTH_A_THREAD) return;
    this.#worker = new Worker(new URL("./sieve_worker.ts", import.meta.url), { type: "module" });
    // This thread does whatever the other leaves.
    this.#worker.onerror = (event): void => event.preventDefault();
    this.#worker.postMessage(this.#job);
  }

  isClean(at: number): boolean {
    return sift(this.#job, at, this.finder);
  }

  [Symbol.dispose](): void {
    this.#worker?.terminate();
  }
}

/** Whether the file is plain, can be read, and holds none of the secrets. */
export function sift({ paths, clean }: SieveJob, at: number, finder: SecretFinder): boolean {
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
