import { blockText, threadPlaces } from "../../model/bodies.ts";
import { isSpoken } from "../../model/describe_message.ts";
import { MessageSet } from "../../model/message_set.ts";
import { tagOf } from "../../model/reference.ts";
import type { Session } from "../../model/session.ts";
import { subjectOf } from "../../plan/stub_text.ts";
import type { Cut } from "./find_cuts.ts";

const EXTENSIONS =
  "c|cc|cpp|cs|css|dart|ex|go|h|hpp|html|java|js|json|jsx|kt|lua|md|mjs|php|proto|py|rb|rs|scss|sh|sql|svelte|swift|tf|toml|ts|tsx|txt|vue|xml|yaml|yml|zig";
// Neither a file name nor an identifier of several words can hold a sentence. Looking for the dot first is ten times faster.
const FILE_NAME = new RegExp(`\\.(?:${EXTENSIONS})\\b(?<=([\\w-]{1,48}\\.\\w+))`, "g");
const IDENTIFIER = /\b(?=\w{7})[_A-Z\d]{0,40}?(?:[a-z\d]+(?:[A-Z]|_\w)|[A-Z]_\w)\w*/g;
const LONGEST_NAME = 48;

/** How much removed text is read, from the latest back: of calls and reports, and of other results. */
const CHARACTERS = { written: 200_000, seen: 200_000 };
/** How much of what stays is read, to leave out the names that it has. */
const KEPT = { characters: 150_000, subjects: 500 };
const LEAST_CHARACTERS = 1000;
/** A name that a model wrote matters more than one that it only saw. */
const WEIGHTS = { written: 4, seen: 1 };
/** A use counts half as much this many cuts back. */
const HALF_LIFE = 12;

function namesIn(text: string): string[] {
  const names: string[] = text.match(IDENTIFIER) ?? [];
  for (let found; (found = FILE_NAME.exec(text));) names.push(found[1]);
  return names;
}

function wholeWords(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, text.lastIndexOf(" ", length) + 1);
}

/** Keys and hashes are of no use as names, and better not repeated. */
function isWorthListing(name: string): boolean {
  return name.length <= LONGEST_NAME && !/\d[A-Za-z]+\d.*\d|\d{5}|^\d+[a-z]{3}$/.test(name);
}

/** A note with the names that these cuts would make vanish, the most used and most recent first, in about `tokens`. */
export function nameIndex(session: Session, cuts: readonly Cut[], tokens: number): string | undefined {
  const scores = new Map<string, number>(), left = { ...CHARACTERS };
  const recallable = cuts.filter(({ operation }) => operation.op !== "drop").reverse();
  for (const [age, { places, reason }] of recallable.entries()) {
    if (left.written <= 0 && left.seen <= 0) break;
    for (const place of places) {
      const pool = place.block.kind === "call" || reason === "old-report" ? "written" : "seen";
      if (left[pool] <= 0) continue;
      // Older blocks get less and less, so that the reading reaches far back.
      const text = wholeWords(blockText(session, place), Math.max(LEAST_CHARACTERS, left[pool] / 4));
      const weight = WEIGHTS[pool] / (1 + age / HALF_LIFE);
      left[pool] -= text.length;
      for (const name of new Set(namesIn(text))) scores.set(name, (scores.get(name) ?? 0) + weight);
    }
  }
  for (const name of namesIn(keptText(session, cuts))) scores.delete(name);
  const names: string[] = [];
  let room = tokens;
  for (const [name] of [...scores].sort((a, b) => b[1] - a[1])) {
    if (!isWorthListing(name)) continue;
    if ((room -= 1 + name.length / 6) < 0) break;
    names.push(name);
  }
  if (!names.length) return undefined;
  return `Names from the folded calls. \`pare recall ${tagOf(session.id)}:NAME\` prints the last call that had one:\n${
    names.join(" ")
  }`;
}

/** The latest of what the fork keeps. A name that only older text has may be listed again, which costs little. */
function keptText(session: Session, cuts: readonly Cut[]): string {
  const changed = new MessageSet(session.messages), places = threadPlaces(session);
  for (const cut of cuts) {
    for (const { message, block } of cut.places) if (block.kind !== "thinking") changed.add(message);
  }
  const texts = cuts.slice(-KEPT.subjects).flatMap(({ step }) => step?.call ? subjectOf(session, step.call) : []);
  for (let at = places.length - 1, length = 0; at >= 0 && length < KEPT.characters; at--) {
    const { message, block: { kind, use } } = places[at];
    if (kind === "thinking" || use === "listing" || (changed.has(message) && !isSpoken(places[at].block))) continue;
    texts.push(blockText(session, places[at]));
    length += texts.at(-1)!.length;
  }
  return texts.join("\n");
}
