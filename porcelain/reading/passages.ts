import { blockText, placesOf } from "../../plumbing/model/bodies.ts";
import { isSpoken, labelledText } from "../../plumbing/model/describe_message.ts";
import { requestIn } from "../../plumbing/model/listing.ts";
import { wordsOfNote } from "../../plumbing/model/note.ts";
import type { Message, Place, Session } from "../../plumbing/model/session.ts";
import { placesOfStep, type Step, stepAt } from "../../plumbing/model/steps.ts";
import { authorOf } from "../../plumbing/read/author_of.ts";
import { currentBranch, isSummary } from "../../plumbing/read/current_branch.ts";
import type { Moment } from "../../plumbing/recall/whole_conversation.ts";
import { speakerOf } from "../listing/matches.ts";
import { plain, withoutBlankEnds } from "../output/plain.ts";

/**
 * What one side said in one message, or what came between. A detour is the summary of a branch that was left.
 * An aside is what a reading leaves out, shown because it was asked for. A stray is a message of another branch.
 */
export type Passage =
  & {
    /** The one that has the message: in a trimmed fork, that may be an earlier one of its lineage. */
    readonly session: Session;
    readonly message: Message;
    /** Its turn in the session that is read, as `cut` numbers it. Null in the history that only a source has. */
    readonly turn: number | null;
  }
  & (
    | {
      readonly kind: "prompt" | "answer" | "summary" | "detour" | "note" | "aside" | "stray";
      readonly places: readonly Place[];
    }
    | { readonly kind: "steps"; count: number }
    /** An open step. One without a call is what a subagent reported, or what a command of the user's printed. */
    | { readonly kind: "step"; readonly step: Step }
  );

interface PassageOptions {
  /** Earlier passages have been shown. */
  readonly goesOn?: boolean;
  /** Gives each step a passage. Only those whose source is gone are then counted. */
  readonly opensSteps?: boolean;
}

/** The prompts and answers among the moments of the session `read`, and the steps between. Only notes' text is read yet. */
export function passagesOf(moments: Iterable<Moment>, read: Session, options: PassageOptions = {}): Passage[] {
  const passages: Passage[] = [];
  let turn: number | null = null;
  for (const moment of moments) {
    const { session, message, places } = moment;
    if (session === read) turn = message.turn ?? turn;
    const said = places.filter(isSaid), where = { session, message, turn };
    if (isDetour(session, message)) passages.push({ kind: "detour", ...where, places });
    else if (isSummary(message)) {
      // A compaction is only marked where the history that it stands for is there to read.
      const shown = options.goesOn || passages.length
        ? []
        : places.filter((place) => isSaid(place) || place.block.use === "summary");
      if (passages.at(-1)?.kind !== "summary") passages.push({ kind: "summary", ...where, places: shown });
    } else if (said.length) {
      const kind = message.role === "assistant" ? "answer" : "prompt";
      passages.push({ kind, session, message, turn, places: said.length === places.length ? places : said });
    }
    const notes = places.filter((place) => noteWords(session, place) !== undefined);
    if (notes.length) passages.push({ kind: "note", ...where, places: notes });
    const opened = options.opensSteps ? stepsOf(moment) : [];
    for (const step of opened) passages.push({ kind: "step", ...where, step });
    const count = moment.steps - opened.filter(({ call }) => call).length, last = passages.at(-1);
    if (last?.kind === "steps" && last.turn === turn) last.count += count;
    else if (count) passages.push({ kind: "steps", session, message, turn, count });
  }
  return passages;
}

function stepsOf({ session, message, places, step }: Moment): Step[] {
  if (step) return [step];
  return places.flatMap((place): Step | [] => {
    if (place.block.use === "report" || place.block.use === "output") return { outputs: [place] };
    return place.block.kind === "call" ? stepAt(session, message, place.at) ?? [] : [];
  });
}

/** `passagesOf`, with all of `message` among them if one is given, and the place of the first passage from there on. */
export function passagesAround(
  moments: Iterable<Moment>,
  session: Session,
  message: Message | undefined,
  options?: PassageOptions,
): { passages: Passage[]; first: number } {
  const passages = passagesOf(moments, session, options);
  if (!message) return { passages, first: 0 };
  const isOwn = (passage: Passage): boolean =>
    passage.message === message || placesShown(passage).some((place) => place.message === message);
  const isBefore = (other: Passage): boolean => other.session === session && other.message.index < message.index;
  const shown = passages.filter(isOwn).flatMap(placesShown).filter((place) => place.message === message);
  const places = placesOf([message]).filter((place) => !shown.some(({ at }) => at === place.at));
  const lastOwn = passages.findLastIndex(isOwn);
  const after = 1 + (lastOwn >= 0 ? lastOwn : passages.findLastIndex(isBefore));
  if (places.length) {
    const kind = currentBranch(session).includes(message) ? "aside" : "stray";
    passages.splice(after, 0, { kind, session, message, turn: message.turn, places });
  }
  const first = passages.findIndex((passage) => isOwn(passage) && passage.kind !== "steps");
  return { passages, first: first >= 0 ? first : Math.max(0, Math.min(after, passages.length - 1)) };
}

function placesShown(passage: Passage): readonly Place[] {
  if (passage.kind === "steps") return [];
  return passage.kind === "step" ? placesOfStep(passage.step) : passage.places;
}

/** A summary that is no boundary, and that comes after words which are not on the branch, stands for those. */
function isDetour(session: Session, message: Message): boolean {
  if (message.fixed || message.role === "assistant" || !isSummary(message)) return false;
  const before = session.messages.findLast(({ index, restated, blocks }) =>
    index < message.index && !restated && blocks.some(isSpoken)
  );
  return before !== undefined && !currentBranch(session).includes(before);
}

function noteWords(session: Session, place: Place): string | undefined {
  return place.block.use === "note" ? wordsOfNote(blockText(session, place)) : undefined;
}

function isSaid({ block }: Place): boolean {
  return isSpoken(block) || (block.kind === "image" && block.callId === undefined);
}

/** The words of a passage, made safe for a terminal. A prompt is without what its client wrapped around it. */
export function passageText(passage: Passage): string {
  const { session, kind } = passage;
  const textOf = (place: Place): string => {
    const text = noteWords(session, place) ?? labelledText(session, place);
    return kind === "prompt" ? requestIn(session.agent, text) : text;
  };
  return placesShown(passage).map((place) => withoutBlankEnds(plain(textOf(place)))).join("\n\n");
}

/** Whose passage this is, unless it goes on from the agent's `previous` one. */
export function newSpeaker(passage: Passage, previous: Passage | undefined): string | undefined {
  const { kind } = passage, agent = authorOf(passage.session, passage.message);
  if (passage.kind === "aside" || passage.kind === "stray") {
    return speakerOf(passage.places[0].block.kind, agent) + (kind === "stray" ? ", on a branch that was left" : "");
  }
  if (kind === "prompt") return "You";
  if (kind === "note") return "Note";
  if (kind === "summary") return "Compacted";
  if (kind === "detour") return "Summary of another branch";
  const isAgents = previous?.kind === "answer" || previous?.kind === "steps" || previous?.kind === "step";
  return isAgents && newTurn(passage, previous) === undefined ? undefined : agent.label;
}

/** The number of the turn that starts with this passage, if one does. */
export function newTurn({ turn }: Passage, previous: Passage | undefined): number | undefined {
  return turn === null || turn === previous?.turn ? undefined : turn;
}
