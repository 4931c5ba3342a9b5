import type { TemporaryFiles } from "../model/store.ts";
import { Sieve } from "../secrets/sieve.ts";

const [LONGEST_PATH, LONGEST_NAME] = [512, 128];
/** The markers are short, and shorter grams allow a longer stride. */
const GRAM = 3;
const QUOTE = 34;
const PATH_BREAK = /["\\\n]/;
/** What JSON makes of a path's separators. A single backslash starts another escape. */
const SEPARATOR = /\\{2,}|\\\//g;
/** The first slash of a text, or a later one that is not inside a path. */
const PATH_START = /(?<![A-Za-z])[A-Za-z]:\/|(?<=^[^/]*|[^\w.-])\//g;

/** Finds the agents' temporary files by their paths in a session. The folder is all programs', so it is never listed. */
export class TemporaryNames {
  readonly #markers: readonly string[];
  readonly #sieve: Sieve;
  readonly #names: RegExp;
  readonly #tried = new Set<string>();

  constructor(readonly kinds: readonly TemporaryFiles[]) {
    this.#markers = kinds.flatMap(({ markers }) => markers);
    this.#sieve = new Sieve(GRAM, Math.min(...this.#markers.map(({ length }) => length)));
    for (const marker of this.#markers) this.#sieve.add(Array.from(marker, (character) => [character]));
    this.#names = new RegExp(kinds.map(({ name }) => name.source).join("|"), "g");
  }

  /** Those that may exist, and that no earlier bytes named. */
  pathsIn(bytes: Uint8Array): string[] {
    const all = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return this.#sieve.stretches(bytes).flatMap(([from, to]) => {
      const stretch = all.toString("latin1", from, to);
      if (!this.#markers.some((marker) => stretch.includes(marker))) return [];
      const start = Math.max(0, from - LONGEST_PATH), quote = all.subarray(start, from).lastIndexOf(QUOTE);
      return this.#pathsInText(all.toString("utf8", start + quote + 1, to + LONGEST_NAME).replace(SEPARATOR, "/"));
    });
  }

  /** A path may have spaces, so the disk decides where it starts. */
  #pathsInText(text: string): string[] {
    return [...text.matchAll(this.#names)].flatMap(({ 0: name, index }) => {
      const line = text.slice(0, index).split(PATH_BREAK).at(-1) + name;
      const upToEnd = line.slice(Math.max(0, line.search(PATH_START)));
      if (this.#tried.has(upToEnd)) return [];
      this.#tried.add(upToEnd);
      return Array.from(upToEnd.matchAll(PATH_START), (start) => upToEnd.slice(start.index)).find(mayExist) ?? [];
    });
  }
}

function mayExist(path: string): boolean {
  try {
    return Boolean(Deno.lstatSync(path));
  } catch (error) {
    return error instanceof Deno.errors.PermissionDenied;
  }
}
