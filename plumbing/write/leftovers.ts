import { blockText, placesOf } from "../model/bodies.ts";
import type { Edit } from "../model/edit.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { opening } from "../model/text.ts";

/** Searching for one word costs a pass over the fork, so a larger session gets fewer words. */
const SEARCH_BYTES = 32e6;
const [FEWEST_WORDS, MOST_WORDS] = [3, 200];
/** How much of the removed text is read for words. */
const SAMPLE_CHARACTERS = 50_000;
const MOST_PLACES = 5;

const WORD = /[A-Za-z0-9][\w-]{5,199}/g;

/**
 * People remove messages to get rid of secrets. This watches a fork being written for the unusual words of the removed
 * text, and says where they remain. It never repeats a whole word.
 */
export class Leftovers {
  readonly #removed: Place[] = [];
  readonly #words: string[];
  readonly #found = new Map<string, string[]>();
  readonly #summaries = new Set<number>();

  constructor(readonly session: Session, edits: readonly Edit[]) {
    for (const { op, index, block, added_by } of edits) {
      if (op !== "drop" || added_by === "relink") continue;
      const message = session.messages[index];
      for (const place of placesOf([message])) {
        const { kind, use } = place.block;
        // Thinking, and what the client says again and again, is dropped to save room and not to be rid of it.
        const isRoutine = kind === "thinking" || (kind === "injected" && use !== undefined);
        if (block === undefined || (block === place.at && !isRoutine)) this.#removed.push(place);
      }
    }
    const count = Math.min(MOST_WORDS, Math.max(FEWEST_WORDS, Math.floor(SEARCH_BYTES / session.source.size)));
    this.#words = unusualWords(session, this.#removed).slice(0, count);
  }

  /** Whether anything was removed that could be left over. */
  get watching(): boolean {
    return this.#removed.length > 0;
  }

  seeLine(text: string, origin: Message | undefined): void {
    const summary = origin?.blocks.some(({ use }) => use === "summary");
    if (summary && origin!.index > this.#removed[0].message.index) this.#summaries.add(origin!.index);
    this.see(
      text,
      () =>
        origin
          ? `message ${origin.index} (${summary ? "a compaction summary" : kindOf(origin)})`
          : "the fork's title or notes",
    );
  }

  see(text: string, where: () => string): void {
    for (let at = this.#words.length - 1; at >= 0; at--) {
      const word = this.#words[at];
      if (!text.includes(word)) continue;
      const places = this.#found.get(word) ?? this.#found.set(word, []).get(word)!;
      if (places.push(where()) > MOST_PLACES) this.#words.splice(at, 1);
    }
  }

  warnings(): string[] {
    const rarest = [...this.#found].sort(([a, inA], [b, inB]) => secrecy(b) - secrecy(a) || inA.length - inB.length);
    const places = [...new Set(rarest.flatMap(([, places]) => places))], shown = places.slice(0, 2 * MOST_PLACES);
    const words = rarest.slice(0, 3).map(([word]) => `"${word.slice(0, 4)}…"`).join(", ");
    const more = places.length > shown.length || rarest.some(([, places]) => places.length > MOST_PLACES);
    return [
      ...places.length
        ? [
          `words of the removed text (${words}) remain in what was not selected: ${shown.join(", ")}${
            more ? " and elsewhere" : ""
          }`,
        ]
        : [],
      ...this.#summaries.size
        ? [
          `a later compaction summary remains and may retell what was removed: message ${
            [...this.#summaries].slice(-MOST_PLACES).join(", ")
          }`,
        ]
        : [],
    ];
  }
}

function kindOf({ blocks, type }: Message): string {
  const kind = blocks[0]?.kind;
  if (kind === undefined) return `a record of type ${type}`;
  return kind === "injected" ? "injected text" : kind === "thinking" ? kind : `another ${kind}`;
}

/** How much a word looks like a key, a password or a marker rather than prose: 0 for not at all. */
function secrecy(word: string): number {
  if (/^\d{4}-\d\d-\d\d/.test(word)) return 0;
  const mixed = /\d/.test(word) && /[A-Za-z]/.test(word), loud = /[A-Z]{4}/.test(word);
  const joined = /[_-]|[a-z][A-Z]/.test(word) || /^\d+$/.test(word);
  return (mixed ? 4 : 0) + (loud ? 2 : 0) + (joined || word.length >= 14 ? 1 : 0);
}

/** The words of the prompts that are not prose, and those of other blocks that look like keys, best first. */
function unusualWords(session: Session, removed: readonly Place[]): string[] {
  const scores = new Map<string, number>(),
    { cwd = "", branch = "" } = session.about,
    everywhere = `${cwd} ${branch} ${session.id}`;
  const prompts = removed.filter(({ block }) => block.kind === "prompt");
  let left = SAMPLE_CHARACTERS;
  for (const place of [...prompts, ...removed.filter(({ block }) => block.kind !== "prompt")]) {
    if (left <= 0) break;
    const typed = place.block.kind === "prompt",
      text = opening(blockText(session, place), Math.min(left, SAMPLE_CHARACTERS / 10));
    left -= text.length;
    for (const word of text.match(WORD) ?? []) {
      if (scores.has(word)) continue;
      const score = typed || word.length >= 12 ? secrecy(word) : 0;
      scores.set(word, everywhere.includes(word) || score < (typed ? 1 : 4) ? 0 : score + (typed ? 4 : 0));
    }
  }
  return [...scores].filter(([, score]) => score > 0).sort((a, b) => b[1] - a[1]).map(([word]) => word);
}
