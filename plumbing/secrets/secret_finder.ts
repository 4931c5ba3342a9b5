import type { ByteSource } from "../jsonl/byte_source.ts";
import { followNeedle, isAlphanumeric, isContinuation } from "./follow_needle.ts";
import { DOUBTFUL_PIECE, judgeMatch, SHORTEST_PIECE } from "./judge_match.ts";
import { type Needle, needlesOf } from "./needles.ts";
import { GRAM, Sieve } from "./sieve.ts";
import type { Span } from "./spans.ts";
import { latin1, unescaped, utf8Of } from "./unescaped.ts";

/** A secret, or a piece of one. It never starts or ends inside an escape. */
export interface Occurrence {
  /** The secret's position in the list that the finder was given. */
  readonly secret: number;
  readonly start: number;
  readonly end: number;
  /** It has much of the secret, but may be something else, such as another key. It is to be named, and not masked. */
  readonly isDoubtful: boolean;
}

interface Sought extends Needle {
  readonly secret: number;
}

/** The most bytes that escapes make of one, and enough of the surroundings to show a cut. */
const [BYTES_EACH, CONTEXT] = [12, 96];
/** It stays in the processor's cache between the read and the search. */
const CHUNK_BYTES = 1 << 18;
/** Two chunks share at least a path's length, for whoever else looks at them. */
const LEAST_OVERLAP = 1024;
const BACKSLASH = 92;

/**
 * Finds given secrets in bytes, by their runs of letters and digits: however their symbols are escaped, at any depth of
 * JSON, in UTF-16, between colour codes, and cut off as in a title. Only the surroundings of such a run are read closely.
 */
export class SecretFinder {
  /** One for each kind of lead, since a secret whose runs are short would clog that of the others. */
  readonly #sieves: readonly Sieve[];
  readonly #byGram = new Map<string, Set<Sought>>();
  /** No occurrence has more bytes. */
  readonly #longest: number;
  #buffer?: Uint8Array;

  /** `asWritten` is for a quick look: it may miss a secret that has other escapes than JSON's, or is in base64. */
  constructor(secrets: readonly string[], { asWritten = false }: { readonly asWritten?: boolean } = {}) {
    const all = secrets.flatMap((text, secret) => needlesOf(text, asWritten).map((needle) => ({ ...needle, secret })));
    const sought = all.filter(({ text }) => text.length > GRAM), sieves = new Map<string, Sieve>();
    for (const needle of sought) {
      for (const { word, gram, shortest, enough } of asWritten ? [literalLead(needle.text)] : leadsTo(needle)) {
        const sieve = sieves.getOrInsertComputed(
          `${gram} ${shortest} ${enough}`,
          () => new Sieve(gram, shortest, enough),
        );
        this.#add(word, needle, sieve);
      }
    }
    this.#sieves = [...sieves.values()];
    this.#longest = sought.reduce((most, needle) => Math.max(most, reachOf(needle)), LEAST_OVERLAP);
  }

  #add(word: string, needle: Sought, sieve: Sieve): void {
    sieve.add(Array.from(fromUtf8(word), spellingsOf));
    for (const gram of gramsOf(unescaped(word).text, sieve.gram)) {
      this.#byGram.getOrInsertComputed(gram, () => new Set()).add(needle);
    }
  }

  /** In order. They may overlap. */
  find(bytes: Uint8Array): Occurrence[] {
    const stretches = this.#stretchesIn(bytes);
    if (!stretches.length) return [];
    const found: Occurrence[] = [], searched = new Map<Sought, number>();
    for (const { from, to, gram } of stretches) {
      const grams = gramsOf(unescaped(latin1(bytes.subarray(from, to))).text, gram);
      for (const needle of new Set(grams.flatMap((gram) => [...this.#byGram.get(gram) ?? []]))) {
        const done = searched.get(needle) ?? 0;
        if (to <= done) continue;
        const near = occurrencesAround(bytes, [Math.max(from, done), to], needle);
        for (const occurrence of near) if (occurrence.end > done) found.push(occurrence);
        searched.set(needle, Math.max(to, near.at(-1)?.end ?? 0));
      }
    }
    return found.sort((a, b) => a.start - b.start);
  }

  #stretchesIn(bytes: Uint8Array): { from: number; to: number; gram: number }[] {
    return this.#sieves.flatMap((sieve) => {
      const { gram } = sieve;
      return sieve.stretches(gram < GRAM ? padded(bytes) : bytes).map(([from, to]) => ({ from, to, gram }));
    }).sort((a, b) => a.from - b.from);
  }

  /** The same for any number of bytes, a chunk at a time. `see` is shown each chunk, which overlaps its neighbours. */
  findIn(source: ByteSource, see?: (chunk: Uint8Array) => void): Occurrence[] {
    const found: Occurrence[] = [], margin = this.#longest;
    this.#buffer ??= new Uint8Array(CHUNK_BYTES + 2 * margin);
    for (let from = 0; from < source.size; from += CHUNK_BYTES) {
      const base = Math.max(0, from - margin), to = from + CHUNK_BYTES;
      const chunk = this.#buffer.subarray(0, Math.min(source.size, to + margin) - base);
      source.read(chunk, base);
      see?.(chunk);
      for (const occurrence of this.find(chunk)) {
        const start = base + occurrence.start;
        if (start >= from && start < to) found.push({ ...occurrence, start, end: base + occurrence.end });
      }
    }
    return found;
  }
}

function reachOf({ text }: Needle): number {
  return BYTES_EACH * text.length + CONTEXT;
}

function gramsOf(text: string, length: number): string[] {
  return Array.from({ length: text.length - length + 1 }, (_, at) => text.slice(at, at + length));
}

function fromUtf8(bytes: string): string {
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}

function padded(bytes: Uint8Array): Uint8Array {
  const longer = new Uint8Array(bytes.length + GRAM);
  longer.set(bytes);
  return longer;
}

/** What `unescaped` reads as this character. Longer runs of backslashes hold no four bytes in a row that these lack. */
function spellingsOf(character: string): string[] {
  const plain = utf8Of(character);
  const hexes = character.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));
  const escapes = ["\\", "\\\\", "\\\\\\\\"].flatMap((run) => [
    hexes.map((hex) => `${run}u${hex}`).join(""),
    hexes.map((hex) => `${run}u${hex.toUpperCase()}`).join(""),
    isAlphanumeric(character) ? `${plain}${run}u0000` : run + JSON.stringify(plain).slice(1, -1).replace(/^\\/, ""),
  ]);
  return [...new Set([plain, `${plain}\0`, ...escapes])];
}

/** The occurrences of one needle that overlap a stretch. */
function occurrencesAround(bytes: Uint8Array, [from, to]: Span, needle: Sought): Occurrence[] {
  let base = Math.max(0, from - reachOf(needle));
  while (base > 0 && bytes[base - 1] === BACKSLASH) base--;
  const { text, starts, ends } = unescaped(latin1(bytes.subarray(base, to + reachOf(needle))));
  const found: Occurrence[] = [];
  let covered = 0;
  for (let start = 0; start < text.length && base + starts[start] < to; start++) {
    for (const at of waysIn(text, start, needle)) {
      const { spans, reached } = followNeedle(text, start, needle.text, at);
      let end = spans.at(-1)![1];
      // A character may share its first bytes with another.
      while (end > start && isContinuation(text[end])) end--;
      const verdict = end > Math.max(start, covered)
        ? judgeMatch(text, [start, end], needle, [at, reached])
        : undefined;
      if (!verdict) continue;
      covered = end;
      if (base + ends[end - 1] <= from) continue;
      for (const [first, past] of spans) {
        const place = { start: base + starts[first], end: base + ends[Math.min(past, end) - 1] };
        found.push({ secret: needle.secret, ...place, isDoubtful: verdict === "doubtful" });
      }
    }
  }
  return found;
}

/** The positions in the needle from which the text at `start` may follow it: its start, and where a piece would. */
function waysIn(text: string, start: number, { text: needle, shortestOpening }: Needle): number[] {
  const first = text[start], mayStart = first === needle[0] || first < " " || !isAlphanumeric(needle[0]);
  const ways = mayStart ? [0] : [];
  if (shortestOpening > needle.length || !needle.includes(first) || isContinuation(first)) return ways;
  const gram = text.slice(start, start + GRAM);
  for (let at = needle.indexOf(gram, 1); at > 0; at = needle.indexOf(gram, at + 1)) {
    // Otherwise it has been followed from one character earlier.
    if (text[start - 1] !== needle[at - 1]) ways.push(at);
  }
  return ways;
}

/** What a sieve needs to find a needle. */
interface Lead extends Pick<Sieve, "gram" | "shortest" | "enough"> {
  readonly word: string;
}

/** A sieve looks only so far around a stretch, so it is never asked for more. */
const MOST_NEAR = 16;
/** Few, so that needles share their sieves. */
const STRETCH_LENGTHS = [SHORTEST_PIECE, 8, 5];

function literalLead(word: string): Lead {
  const shortest = Math.min(unescaped(word).text.length, SHORTEST_PIECE);
  return { word, gram: Math.min(GRAM, shortest), shortest, enough: shortest };
}

/** The needle as it is leads to it and to a piece that was cut off. Its runs lead to it in any other spelling. */
function leadsTo({ text, runs, telling }: Needle): Lead[] {
  const [longest = "", ...others] = runs.toSorted((a, b) => b.length - a.length);
  if (longest.length < 2) return [literalLead(text)];
  // A colour code or a line's end may halve the longest run, or cut less than a gram off one.
  const inRuns = runs.filter(({ length }) => length >= GRAM).join("").length - (GRAM - 1);
  if (inRuns < GRAM) {
    const isRare = (run: string): boolean => /[A-Z\d]/.test(run) && run.length >= Math.min(3, longest.length);
    return [literalLead(text), literalLead([longest, ...others].find(isRare) ?? longest)];
  }
  const shortest = STRETCH_LENGTHS.find((length) => length <= Math.ceil(longest.length / 2)) ?? GRAM;
  const enough = Math.min(inRuns, shortestCounted(telling.at(-1)!));
  const byRuns = { word: text, gram: GRAM, shortest, enough: Math.max(shortest, enough) };
  return enough > SHORTEST_PIECE ? [byRuns, literalLead(text)] : [byRuns];
}

/** The fewest letters and digits for which `judgeMatch` has a verdict, apart from a piece that was cut off. */
function shortestCounted(telling: number): number {
  if (telling < DOUBTFUL_PIECE) return MOST_NEAR;
  return telling < 2 * SHORTEST_PIECE ? DOUBTFUL_PIECE : SHORTEST_PIECE;
}
