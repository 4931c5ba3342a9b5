import { blockText, placesOf } from "../../plumbing/model/bodies.ts";
import { isSpoken, labelledText } from "../../plumbing/model/describe_message.ts";
import { wordsOfNote } from "../../plumbing/model/note.ts";
import type { Message, Place, Session } from "../../plumbing/model/session.ts";
import { currentBranch, isSummary } from "../../plumbing/read/current_branch.ts";
import type { Moment } from "../../plumbing/recall/whole_conversation.ts";

/**
 * What one side said in one message, or what came between. A detour is the summary of a branch that was left.
 * An aside is what a reading leaves out, shown because it was asked for. A stray is a message of another branch.
 */
export type Passage =
  & {
    /** The one that has the message: in a trimmed fork, that may be an earlier one of its lineage. */
    readonly session: Session;
    readonly message: Message;
  }
  & (
    | {
      readonly kind: "prompt" | "answer" | "summary" | "detour" | "note" | "aside" | "stray";
      readonly places: readonly Place[];
    }
    | { readonly kind: "steps"; count: number }
  );

/**
 * The prompts and answers among these moments, with the number of steps between them. Only the text of notes is read yet.
 * `goesOn` says that earlier passages have been shown.
 */
export function passagesOf(moments: Iterable<Moment>, goesOn = false): Passage[] {
  const passages: Passage[] = [];
  for (const { session, message, places, steps } of moments) {
    const said = places.filter(isSaid), where = { session, message };
    if (isDetour(session, message)) passages.push({ kind: "detour", ...where, places });
    else if (isSummary(message)) {
      // A compaction is only marked where the history that it stands for is there to read.
      const shown = goesOn || passages.length
        ? []
        : places.filter((place) => isSaid(place) || place.block.use === "summary");
      if (passages.at(-1)?.kind !== "summary") passages.push({ kind: "summary", ...where, places: shown });
    } else if (said.length) {
      const kind = message.role === "assistant" ? "answer" : "prompt";
      passages.push({ kind, session, message, places: said.length === places.length ? places : said });
    }
    const notes = places.filter((place) => noteWords(session, place) !== undefined), last = passages.at(-1);
    if (notes.length) passages.push({ kind: "note", ...where, places: notes });
    if (last?.kind === "steps" && !notes.length) last.count += steps;
    else if (steps) passages.push({ kind: "steps", session, message, count: steps });
  }
  return passages;
}

/** `passagesOf`, with all of one message among them, and the place of the first passage from that message on. */
export function passagesAround(
  moments: Iterable<Moment>,
  session: Session,
  message: Message,
): { passages: Passage[]; first: number } {
  const passages = passagesOf(moments), isOwn = (passage: Passage): boolean => passage.message === message;
  const isBefore = (other: Passage): boolean => other.session === session && other.message.index < message.index;
  const shown = passages.filter(isOwn).flatMap((passage) => passage.kind === "steps" ? [] : passage.places);
  const places = placesOf([message]).filter((place) => !shown.some(({ at }) => at === place.at));
  const lastOwn = passages.findLastIndex(isOwn),
    after = 1 + (lastOwn >= 0 ? lastOwn : passages.findLastIndex(isBefore));
  if (places.length) {
    const kind = currentBranch(session).includes(message) ? "aside" : "stray";
    passages.splice(after, 0, { kind, session, message, places });
  }
  const first = passages.findIndex((passage) => isOwn(passage) && passage.kind !== "steps");
  return { passages, first: first >= 0 ? first : Math.max(0, Math.min(after, passages.length - 1)) };
}

/** A summary that is no boundary, and that comes after words which are not on the branch, stands for those. */
function isDetour(session: Session, message: Message): boolean {
  if (message.fixed || message.role === "assistant" || !isSummary(message)) return false;
  const before = session.messages.findLast(({ index, blocks }) => index < message.index && blocks.some(isSpoken));
  return before !== undefined && !currentBranch(session).includes(before);
}

function noteWords(session: Session, place: Place): string | undefined {
  return place.block.use === "note" ? wordsOfNote(blockText(session, place)) : undefined;
}

function isSaid({ block }: Place): boolean {
  return isSpoken(block) || (block.kind === "image" && block.callId === undefined);
}

export function passageText(session: Session, places: readonly Place[]): string {
  return places.map((place) => noteWords(session, place) ?? labelledText(session, place))
    .map((text) => text.trimEnd().replace(/^\s*\n/, "")).join("\n\n");
}
