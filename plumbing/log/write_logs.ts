import type { Agent } from "../model/agent.ts";
import { additionTokens } from "../model/context_tokens.ts";
import type { Edit, LogSize } from "../model/edit.ts";
import { PlaceMap } from "../model/place_map.ts";
import { isRemoved, type PlacedAddition, type Plan } from "../model/plan.ts";
import { referenceTo, stateTag } from "../model/reference.ts";
import type { Message, Session } from "../model/session.ts";
import { estimateTokens } from "../tokens/estimate_tokens.ts";
import type { Rates } from "../tokens/rates.ts";
import { rememberEntries } from "./entries_of.ts";
import type { LogLine } from "./entry.ts";
import { type Folds, isBlank, type Item, threadItems } from "./items.ts";
import { partsOf } from "./parts_of.ts";
import { Shortener } from "./shorten.ts";
import { logTexts } from "./split_log.ts";
import { stateOf } from "./state/state_of.ts";
import { stretchesOf } from "./stretches.ts";

/** For a client with no limit of its own. A later trim reads and writes a log whole. */
const LONGEST_LOG = 40_000;
/** The bytes that the last log needs for its heading, a line and the facts. */
const BESIDE_PASSAGES = 2000;

/** The logs that stand for what `edits` fold, in order, each short enough for `resumer` to send it whole. */
export function writeLogs(session: Session, plan: Plan, edits: readonly Edit[], resumer: Agent): PlacedAddition[] {
  if (!edits.some(({ op }) => op === "fold")) return [];
  const sizes = new PlaceMap<LogSize>(session);
  for (const edit of edits) {
    if (edit.op === "fold") sizes.set({ message: session.messages[edit.index], at: edit.block ?? 0 }, edit);
  }
  return logsOf(session, { sizes, isGone: ({ message, at }) => isRemoved(plan, message, at) }, resumer);
}

/** The context tokens of the logs for these folds. Entries and contents are read once, however often this is asked. */
export function logTokens(session: Session, folds: Folds, rates: Rates): number {
  rememberEntries(session);
  const logs = logsOf(session, folds, session.agent);
  const framing = Math.round(logs.length * framingTokens(session) * rates.factor);
  return logs.reduce((sum, { addition }) => sum + additionTokens({ rates }, addition), framing);
}

/** What the agent's call has beside its command: the names of its arguments, and perhaps a description. */
function framingTokens({ agent: { format } }: Session): number {
  const command = "pare recall 123456:1-2", stamp = { seed: "0".repeat(30), time: new Date(0).toISOString() };
  const parts = format.compose({ kind: "step", command, output: "" }, stamp).flatMap((record) => format.parts(record));
  return estimateTokens(parts.find(({ kind }) => kind === "call")?.text ?? command) - estimateTokens(command);
}

function logsOf(session: Session, folds: Folds, resumer: Agent): PlacedAddition[] {
  const { longestResult = LONGEST_LOG, longestResultAt } = resumer.format, isOwn = resumer === session.agent;
  const longestAt = (message: Message): number =>
    (isOwn ? longestResultAt?.(session, message) : undefined) ?? longestResult;
  const stretches = stretchesOf(session, folds, longestAt);
  const last = stretches.at(-1);
  if (!last) return [];
  const shortener = new Shortener();
  // The shortener goes from the latest to the oldest.
  const parts = stretches.toReversed().map(({ items }, at) => {
    const next = stretches[stretches.length - at]?.items[0].place.message;
    if (next && hasAnswerBetween(session, items.at(-1)!.place.message, next)) shortener.passAnswer();
    return partsOf(session, items, folds, shortener);
  }).reverse();
  const room = shortener.roomWithin(longestAt(last.after) - BESIDE_PASSAGES);
  // The logs have the lines of reports that the state would repeat. They never rely on it, since it is replaced.
  const shown: string[] = [];
  for (const { lines } of parts.flat()) {
    for (const line of lines) if (line.kind === "report") shown.push(...line.excerpt);
  }
  const state = stateOf(session, last.items.at(-1)!, folds, room, shown);
  const commandOf = recallCommands(session), repeats = new Repeats();
  return stretches.flatMap(({ after }, at) => {
    const told = parts[at].map(({ item, lines }) => ({ item, lines: lines.map((line) => repeats.without(line)) }));
    const texts = logTexts(told, { isLast: at === stretches.length - 1, state, longest: longestAt(after), commandOf });
    return texts.map((addition) => ({ after, addition }));
  });
}

function hasAnswerBetween({ messages }: Session, from: Message, to: Message): boolean {
  const between = messages.slice(from.index + 1, to.index);
  return between.some(({ live, blocks }) => live && blocks.at(-1)?.kind === "answer");
}

/**
 * Gives the command that prints some items of this session, and no others: what stays now may be dropped later. A range
 * takes whole messages, so an item that shares its message with one outside the log is named by its reference.
 */
function recallCommands(session: Session): (items: readonly Item[]) => string {
  const tag = stateTag(session), counts = new Int32Array(session.messages.length);
  for (const item of threadItems(session)) if (!isBlank(item.place)) counts[indexOf(item)]++;
  const following = (index: number): number => {
    do index++; while (counts[index] === 0);
    return index;
  };
  return (items) => {
    const told = items.filter(({ place }) => !isBlank(place));
    const own = Map.groupBy((told.length ? told : items).toSorted((a, b) => indexOf(a) - indexOf(b)), indexOf);
    const isWhole = (index: number): boolean => own.has(index) && own.get(index)!.length === counts[index];
    const words: string[] = [];
    let from: number | undefined;
    for (const [index, inMessage] of own) {
      if (!isWhole(index)) {
        for (const { place } of inMessage) words.push(referenceTo(tag, place));
        continue;
      }
      from ??= index;
      if (isWhole(following(index))) continue;
      words.push(`${tag}:${from}-${index}`);
      from = undefined;
    }
    return `pare recall ${words.join(" ")}`;
  };
}

function indexOf({ place }: Item): number {
  return place.message.index;
}

/** The folders of a path, as far as its last slash. */
const FOLDER = /(?<![\w:/\\.…~@-])(?:[A-Za-z]:|[\w.~-]*)(?:[\\/][\w.@~-]+){2,}(?=[\\/])/g;
const LONG_FOLDER = 36;
/** A commit's title, in its command or after its hash. */
const TITLE = /(?<=git commit [^"]{0,40}-a?m "|\b[\da-f]{7,40}\]? (?:\([^()]*\) )?)[^(\s].{35,}/;
const [TITLE_KEY, TITLE_OPENING] = [36, 24];

/** Shortens what the logs of a session have said before: a commit's message, and a long folder. It is given lines in order. */
class Repeats {
  readonly #folders = new Set<string>();
  readonly #titles = new Set<string>();

  without(line: LogLine): LogLine {
    if (!("excerpt" in line) || line.kind === "prompt" || line.kind === "answer") return line;
    const subject = this.#withoutFolders(line.kind === "run" ? this.#withoutTitle(line.subject) : line.subject);
    if (line.kind !== "run") return subject === line.subject ? line : { ...line, subject };
    return { ...line, subject, excerpt: line.excerpt.map((text) => this.#withoutFolders(this.#withoutTitle(text))) };
  }

  #withoutTitle(text: string): string {
    if (text.length < TITLE_KEY) return text;
    return text.replace(TITLE, (title) => {
      const key = title.slice(0, TITLE_KEY), isKnown = this.#titles.has(key);
      this.#titles.add(key);
      return isKnown ? `${title.slice(0, TITLE_OPENING)}…` : title;
    });
  }

  #withoutFolders(text: string): string {
    if (text.length < LONG_FOLDER) return text;
    return text.replace(FOLDER, (folder) => {
      if (folder.length < LONG_FOLDER) return folder;
      const isKnown = this.#folders.has(folder);
      this.#folders.add(folder);
      return isKnown ? `…/${folder.split(/[\\/]/).at(-1)}` : folder;
    });
  }
}
