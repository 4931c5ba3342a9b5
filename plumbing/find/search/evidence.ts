import type { Json } from "../../jsonl/json.ts";
import type { BlockKind, Part } from "../../model/block.ts";
import type { Format } from "../../model/format.ts";
import { requestIn } from "../../model/listing.ts";
import { userWordsOf } from "../../model/note.ts";
import type { About, Role } from "../../model/session.ts";
import type { Entry } from "../listing/entry.ts";
import { type Mention, Tally } from "./mentions.ts";
import { foldCase, unfoldedOffset } from "./query.ts";

/** A session keeps this many of its matches. */
const MAX_MATCHES = 20;
const [SNIPPET_BEFORE, SNIPPET_AFTER] = [40, 120];
const OPENING_LENGTH = 500;
/** A longer text is not said twice by chance. */
const UNIQUE_LENGTH = 200;
/** What a mention counts for. The user's words tell best what a session was about, and a name best of all. */
const WEIGHTS = { name: 10, prompt: 3, answer: 1, other: 1 };
/** Enough to part equals, and no more. */
const SLIGHT = 0.01;
/** What a mention outside speech counts for beside one inside. */
const OTHER_SHARE = 0.1;

const ROLES: Readonly<Record<BlockKind, Role>> = {
  prompt: "user",
  answer: "assistant",
  thinking: "assistant",
  call: "assistant",
  result: "tool",
  image: "tool",
  injected: "system",
};

/** A message that holds words of a query. */
export type Match = {
  readonly index: number;
  /** Who spoke, and in what kind of block. */
  readonly role: Role;
  readonly kind: BlockKind;
  readonly timestamp: string | null;
  /** One line of the text around the match. */
  readonly snippet: string;
  /** The words stand together, as in the query. */
  readonly exact: boolean;
  /** Its place among the session's matches, from 1 for the best. */
  readonly rank: number;
};

/** A session that matches, with how well. */
export interface Finding {
  /** The session. */
  readonly entry: Entry;
  /** In file order. */
  readonly matches: readonly Match[];
  /**
   * What it takes to find every word: 0 for the title alone, and 1 with branches and speech. With all other text it is
   * 2 if they stand together, as in an error message, and else 3.
   */
  readonly tier: number;
  /** It has some word only inside other words, so it comes last in its tier. */
  readonly isFaint: boolean;
  /** Orders the sessions of one tier. */
  readonly score: number;
  /** For each term: how much the session mentions it. */
  readonly counts: readonly number[];
  /** For each term: whether its best match has it. */
  readonly inBestMatch: readonly boolean[];
}

interface Candidate {
  readonly index: number;
  readonly timestamp: string | null;
  readonly kind: BlockKind;
  readonly text: string;
  readonly mention: Mention;
  /** The greater, the better to show. */
  readonly merit: number;
}

/** What one session says of the words of a query. */
export class Evidence {
  readonly #spoken: Tally;
  readonly #other: Tally;
  /** Titles and branches, which many lines repeat. */
  readonly #names = new Set<string | undefined>([undefined, ""]);
  readonly #said = new Set<string>();
  #candidates: Candidate[] = [];

  constructor(
    readonly format: Format,
    readonly mentionIn: (text: string) => Mention | undefined,
    readonly termCount: number,
    readonly content: boolean,
  ) {
    this.#spoken = new Tally(termCount);
    this.#other = new Tally(termCount);
  }

  /** For each term. */
  get counts(): number[] {
    return this.#spoken.counts.map((count, at) => count + OTHER_SHARE * this.#other.counts[at]);
  }

  addName(name: string | undefined): void {
    if (this.#names.has(name)) return;
    this.#names.add(name);
    this.#addAsName(name!);
  }

  addRecord(record: Json, index: number): void {
    const about: About = {};
    this.format.learn(record, about);
    for (const name of [about.title, about.autoTitle, about.branch]) this.addName(name);
    let best: Candidate | undefined;
    for (const part of this.format.parts(record)) {
      const candidate = this.#addPart(part, record, index);
      if (candidate && candidate.merit > (best?.merit ?? -Infinity)) best = candidate;
    }
    if (best) this.#candidates.push(best);
    // Each holds its whole text.
    if (this.#candidates.length > 2 * MAX_MATCHES) this.#candidates = this.#bestCandidates();
  }

  finding(entry: Entry): Finding {
    const inTitle = this.mentionIn(foldCase(entry.title));
    this.addName(entry.title);
    // The start of the first prompt sets the task. Further down there is mostly what was pasted.
    this.#addAsName(entry.first_prompt?.slice(0, OPENING_LENGTH) ?? "");
    const best = this.#bestCandidates(), whole = best.filter(({ mention }) => mention.held === this.termCount);
    const isSpoken = this.#spoken.hasAll, isExact = best.some(({ mention }) => mention.exact);
    const [main, minor] = isSpoken ? [this.#spoken, this.#other] : [this.#other, this.#spoken];
    return {
      entry,
      matches: (whole.length ? whole : best).map(toMatch).sort((a, b) => a.index - b.index),
      tier: inTitle?.asWords === this.termCount ? 0 : isSpoken ? 1 : isExact ? 2 : 3,
      isFaint: this.#spoken.asWord.some((isWord, at) => !isWord && !this.#other.asWord[at]),
      score: main.score + SLIGHT * minor.score,
      counts: this.counts,
      inBestMatch: best[0]?.mention.strengths.map(Boolean) ?? [],
    };
  }

  #addAsName(text: string): void {
    const mention = this.mentionIn(foldCase(text));
    if (mention) this.#spoken.add(mention, WEIGHTS.name);
  }

  #addPart(part: Part, record: Json, index: number): Candidate | undefined {
    const noted = part.use === "note" ? userWordsOf(part.text) : undefined, whole = noted ?? part.text;
    const kind = part.command || noted ? "prompt" : part.kind, isSpeech = kind === "prompt" || kind === "answer";
    const text = kind === "prompt" && !this.content ? requestIn(this, whole) : whole;
    // `read` shows a summary where the history that it stands for is not there.
    const isRead = isSpeech || part.use === "summary";
    const mention = isRead || this.content ? this.mentionIn(foldCase(text)) : undefined;
    if (!mention) return undefined;
    const { timestamp, fixed } = this.format.describe(record);
    // A compaction may hold copies of earlier prompts. They count only where nothing else does.
    const isCopy = fixed && isSpeech, weight = WEIGHTS[isSpeech ? kind : "other"];
    // A trim inside the session writes messages again, and people paste the same log twice.
    const wasSaid = isSpeech && this.#said.has(text), isRepeat = wasSaid && text.length > UNIQUE_LENGTH;
    if (isSpeech) this.#said.add(text);
    (isSpeech ? this.#spoken : this.#other).add(mention, isCopy || isRepeat ? SLIGHT : weight);
    if (isCopy && wasSaid) return undefined;
    return { index, timestamp, kind, text, mention, merit: meritOf(mention, isSpeech, weight) };
  }

  #bestCandidates(): Candidate[] {
    return this.#candidates.toSorted((a, b) => b.merit - a.merit || a.index - b.index).slice(0, MAX_MATCHES);
  }
}

/** Each term outweighs all those after it. */
function meritOf({ held, asWords, exact, strengths }: Mention, isSpeech: boolean, weight: number): number {
  const strength = strengths.reduce((sum, one) => sum + one) / strengths.length;
  return 1000 * asWords + 100 * held + 40 * Number(isSpeech) + 20 * Number(exact) + weight * strength;
}

function toMatch({ index, timestamp, kind, text, mention: { at, length, exact } }: Candidate, order: number): Match {
  const snippet = snippetOf(text, unfoldedOffset(text, at), length);
  return { index, role: ROLES[kind], kind, timestamp, snippet, exact, rank: order + 1 };
}

function snippetOf(text: string, at: number, length: number): string {
  const earliest = Math.max(0, at - SNIPPET_BEFORE), end = at + length + SNIPPET_AFTER;
  const start = earliest && earliest + text.slice(earliest, at).search(/\s/) + 1;
  // Half a character may be left at either end. Joining makes a copy, where a slice would keep `text` alive.
  const kept = text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "").trim().split(/\s+/).join(" ");
  return `${start ? "…" : ""}${kept.toWellFormed()}${end < text.length ? "…" : ""}`;
}
