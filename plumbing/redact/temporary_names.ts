import { decodeLine } from "../jsonl/parse_record.ts";
import type { TemporaryFiles } from "../model/store.ts";
import { GRAM, Sieve } from "../secrets/sieve.ts";
import { latin1 } from "../secrets/unescaped.ts";
import { exists } from "../storage/paths.ts";

const LONGEST_PATH = 512;
/** What JSON makes of a path's separators. A single backslash starts another escape. */
const SEPARATOR = /\\{2,}|\\\//g;
const PATH_START = /(?<![A-Za-z])[A-Za-z]:\/|\//g;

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

  /** Those that exist, and that no earlier bytes named. */
  pathsIn(bytes: Uint8Array): string[] {
    return this.#sieve.stretches(bytes).flatMap(([from, to]) => {
      const stretch = latin1(bytes.subarray(from, to));
      if (!this.#markers.some((marker) => stretch.includes(marker))) return [];
      const around = decodeLine(bytes.subarray(Math.max(0, from - LONGEST_PATH), to + LONGEST_PATH));
      return around.replace(SEPARATOR, "/").split(/["\\\n]/).flatMap((text) => this.#pathsInText(text));
    });
  }

  /** A path may have spaces, so the disk decides where it starts. */
  #pathsInText(text: string): string[] {
    return [...text.matchAll(this.#names)].flatMap(({ 0: name, index }) => {
      const upToEnd = text.slice(Math.max(0, text.search(PATH_START)), index + name.length);
      if (this.#tried.has(upToEnd)) return [];
      this.#tried.add(upToEnd);
      return Array.from(upToEnd.matchAll(PATH_START), (start) => upToEnd.slice(start.index)).find(exists) ?? [];
    });
  }
}
