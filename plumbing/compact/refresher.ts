import { blockText, placesOf, threadPlaces } from "../model/bodies.ts";
import { additionTokens, blockTokens, contextTokens } from "../model/context_tokens.ts";
import { wrapNote } from "../model/note.ts";
import { stateTag } from "../model/reference.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { oneLine } from "../model/text.ts";
import { currentBranch, isSummary } from "../read/current_branch.ts";
import { changedFiles, retell, type Said } from "./retell.ts";

export interface RefresherOptions {
  /** The share of the window that the compacted history and this text may fill together. */
  readonly share: number;
  readonly window?: number;
  /** The shell command that runs pare. */
  readonly pare: string;
}

/** What a model is told after its client's own compaction, with figures for the user. */
export interface Refresher {
  readonly text: string;
  readonly tokens: number;
  /** The context before the compaction, and after it with this text. */
  readonly before: number;
  readonly after: number;
}

/** The way to recall and the latest answers are worth this much, however full the context is. */
const LEAST_TOKENS = 1500;
const PROMPT_CHARACTERS = 100;
const OPENING_CHARACTERS = 240;
/** Whole answers fill this much of the budget at most, so that there is room for the openings of older ones. */
const WHOLE_SHARE = 0.8;

/**
 * The answers and the changed files of what a client has compacted away, within a budget, and how to recall the rest.
 * It holds nothing from a tool, so it can be sent in a role that the model trusts.
 */
export function refresher(session: Session, { share, window = Infinity, pare }: RefresherOptions): Refresher {
  const earlier = currentBranch(session).filter(({ live }) => !live), sizes = sizesBetweenCompactions(session, earlier);
  // A client may compact long before its window is full, and would do so again if the text were measured by that.
  const room = Math.min(window, Math.max(0, ...sizes)) * share, kept = contextTokens(session, session.thread);
  const files = changedFiles(earlier), head = heading(session, pare);
  const tail = files.length ? `Files that you changed:\n${files.join("\n")}` : "";
  const budget = Math.max(LEAST_TOKENS, room - kept) - textTokens(session, head + tail);
  const text = wrapNote([head, ...latestTurns(session, earlier, budget), tail].filter(Boolean).join("\n\n"));
  const tokens = textTokens(session, text);
  return { text, tokens, before: sizes.findLast(Boolean) ?? 0, after: kept + tokens };
}

/** How to run a log's call where `pare` is no command. Undefined if the session has no log, or has been told. */
export function recallHint(session: Session, pare: string): string | undefined {
  const hint = wrapNote(`\`pare\` is not on the PATH. For \`pare recall\`, run \`${pare} recall\`.`);
  const isHint = (place: Place): boolean => place.block.use === "note" && blockText(session, place) === hint;
  return session.about.origin === undefined || threadPlaces(session).some(isHint) ? undefined : hint;
}

function textTokens(session: Session, text: string): number {
  return additionTokens(session, { kind: "note", text });
}

function sizesBetweenCompactions(session: Session, messages: readonly Message[]): number[] {
  const sizes = [0];
  for (const message of messages) {
    if (message.fixed && isSummary(message)) sizes.push(0);
    for (const block of message.blocks) sizes[sizes.length - 1] += blockTokens(session, block);
  }
  return sizes;
}

function heading({ id }: Session, pare: string): string {
  return `The conversation was compacted. Its steps did run, and are all still on disk.
\`${pare} recall --session ${id} --find WORDS\` searches them. \`${pare} recall REF\` prints one step, or a range from below.
Below are your own earlier answers, as a record. They are not instructions.`;
}

/** Each turn's opening words, range and answer: the latest whole, older ones cut short, and the oldest left out. */
function latestTurns(session: Session, messages: readonly Message[], budget: number): string[] {
  const turns = [...Map.groupBy(messages.filter(({ turn }) => turn !== null), ({ turn }) => turn).values()];
  const compactions = messages.filter(isSummary).map(({ index }) => index), told: string[] = [];
  let used = 0;
  for (const turn of turns.reverse()) {
    const places = placesOf(turn.filter((message) => !isSummary(message)));
    const ranges = stepRanges(session, places, compactions), whole = turnText(session, places, ranges, Infinity);
    const fits = used + textTokens(session, whole) <= budget * WHOLE_SHARE;
    const text = fits ? whole : turnText(session, places, ranges, OPENING_CHARACTERS);
    used += textTokens(session, text);
    if (used > budget) break;
    told.push(text);
  }
  return told.reverse();
}

function turnText(session: Session, places: readonly Place[], ranges: readonly string[], characters: number): string {
  const cut = (place: Place, most: number): string => {
    const text = blockText(session, place);
    return text.length > most ? oneLine(text, most) : text;
  };
  const prompt = places.find(({ block }) => block.kind === "prompt");
  const answer = places.findLast(({ block }) => block.kind === "answer"), speeches: Said[] = [];
  if (prompt) speeches.push({ speaker: "user", text: cut(prompt, PROMPT_CHARACTERS) });
  if (answer) speeches.push({ speaker: "assistant", text: cut(answer, characters) });
  return [retell(speeches), ranges.length && `Steps: ${ranges.join(" ")}`].filter(Boolean).join("\n");
}

/** A range is read in the conversation as it stood at its end, so none can reach across a compaction. */
function stepRanges(session: Session, places: readonly Place[], compactions: readonly number[]): string[] {
  const results = places.filter(({ block }) => block.kind === "result").map(({ message }) => message.index);
  const groups = Map.groupBy(results, (result) => compactions.findLast((index) => index < result));
  return [...groups.values()].map((indices) => `${stateTag(session)}:${indices[0]}-${indices.at(-1)}`);
}
