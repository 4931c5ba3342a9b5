import { join } from "../../storage/paths.ts";
import { makeStateFolder } from "../../storage/state_folder.ts";
import { stateFolder } from "../../storage/user_folders.ts";
import type { StampedFile } from "./stamp_files.ts";

/** Fewer files are read in the time that it takes to keep a cache of them. */
export const FILES_WORTH_A_CACHE = 100;
/** Beyond this many, the oldest rows go. They are mostly of files that are gone. */
const MOST_ROWS = 20_000;
/** On disk, a row starts with its length and with what tells its file. */
const [LENGTH, PATH, SIZE, MODIFIED, CHANGED, HEAD] = [0, 1, 2, 3, 4, 5];

/** What is remembered of one file: positions in it, counts and times. */
export type CacheRow = ArrayLike<number>;

/**
 * A row for each file, for as long as that is unchanged. It holds numbers alone, so a text that is masked or removed in
 * a session is nowhere else because of it. It only saves time: any failure leaves it empty.
 */
export class RowCache {
  readonly #rows = new Map<number, Float64Array>();
  #isChanged = false;

  /** `name` is that of its file in the state folder. */
  constructor(readonly name: string) {
    try {
      const numbers = new Float64Array(Deno.readFileSync(join(stateFolder(), name)).buffer);
      if (numbers[0] !== checksumOf(numbers)) return;
      for (let at = 1; numbers[at + LENGTH] > 0; at += numbers[at + LENGTH]) {
        this.#rows.set(numbers[at + PATH], numbers.subarray(at, at + numbers[at + LENGTH]));
      }
    } catch { /* see above */ }
  }

  get({ file, size, modified, changed }: StampedFile): CacheRow | undefined {
    const row = this.#rows.get(hashOf(file.path));
    return row && row[SIZE] === size && row[MODIFIED] === modified && row[CHANGED] === changed
      ? row.subarray(HEAD)
      : undefined;
  }

  set({ file, size = NaN, modified, changed = NaN }: StampedFile, row: CacheRow): void {
    const key = hashOf(file.path), stored = new Float64Array(HEAD + row.length);
    stored.set([stored.length, key, size, modified, changed]);
    stored.set(row, HEAD);
    this.#rows.delete(key);
    this.#rows.set(key, stored);
    this.#isChanged = true;
  }

  /** A write that is cut short, or that meets another, fails the checksum. */
  save(): void {
    if (!this.#isChanged) return;
    const rows = [...this.#rows.values()].slice(-MOST_ROWS);
    const numbers = new Float64Array(rows.reduce((sum, { length }) => sum + length, 1));
    let at = 1;
    for (const row of rows) {
      numbers.set(row, at);
      at += row.length;
    }
    numbers[0] = checksumOf(numbers);
    try {
      Deno.writeFileSync(join(makeStateFolder(), this.name), new Uint8Array(numbers.buffer), { mode: 0o600 });
    } catch { /* see above */ }
  }
}

/** FNV-1a. A file must also have the size and both times of a row, so a hash that two paths share does no harm. */
function hashOf(path: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < path.length; at++) hash = Math.imul(hash ^ path.charCodeAt(at), 0x01000193);
  return hash;
}

/** Of all the numbers but the first. */
function checksumOf({ buffer }: Float64Array): number {
  const words = new Int32Array(buffer);
  let sum = words.length;
  for (let at = 2; at < words.length; at++) sum = Math.imul(sum ^ words[at], 0x9e3779b1) ^ sum >>> 15;
  return sum;
}
