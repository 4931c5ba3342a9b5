import { blockText, placesOf } from "../../plumbing/model/bodies.ts";
import { isSpoken, labelledText } from "../../plumbing/model/describe_message.ts";
import { wordsOfNote } from "../../plumbing/model/note.ts";
import type { Message, Place, Session } from "../../plumbing/model/session.ts";
import { currentBranch, isSummary } from "../../plumbing/read/current_branch.ts";

/**
 * What one side said in one message, or what came between. A detour is the summary of a branch that was left.
 * An aside is what a reading leaves out, shown because it was asked for. A stray is a message of another branch.
 */
export type Passage =
  | {
    readonly kind: "prompt" | "answer" | "summary" | "detour" | "note" | "aside" | "stray";
    readonly message: Message;
    readonly places: readonly Place[];
  }
  | { readonly kind: "steps"; readonly message: Message; count: number };

/**
 * The prompts and answers of the current branch, with the number of steps between them, from the message at `from` on.
 * Only the text of notes is read yet.
 */
export function passagesOf(session: Session, from = 0): Passage[] {
  const passages: Passage[] = [], branch = currentBranch(session);
  for (const message of branch) {
    if (message.index < from) continue;
    const places = placesOf([message]), said = places.filter(isSaid);
    if (isDetour(session, message, branch)) passages.push({ kind: "detour", message, places });
    else if (isSummary(message)) {
      // A compaction is only marked where the history that it stands for is there to read.
      const shown = from || passages.length
        ? []
        : places.filter((place) => isSaid(place) || place.block.use === "summary");
      if (passages.at(-1)?.kind !== "summary") passages.push({ kind: "summary", message, places: shown });
    } else if (said.length) {
      passages.push({ kind: message.role === "assistant" ? "answer" : "prompt", message, places: said });
    }
    const notes = places.filter((place) => noteWords(session, place) !== undefined);
    if (notes.length) passages.push({ kind: "note", message, places: notes });
    const count = message.blocks.filter(({ kind }) => kind === "call").length, last = passages.at(-1);
    if (last?.kind === "steps") last.count += count;
    else if (count) passages.push({ kind: "steps", message, count });
  }
  return passages;
}

/** `passagesOf`, with all of one message among them, and the place of the first passage from that message on. */
export function passagesAround(session: Session, message: Message): { passages: Passage[]; first: number } {
  const passages = passagesOf(session), isOwn = (passage: Passage): boolean => passage.message === message;
  const shown = passages.filter(isOwn).flatMap((passage) => passage.kind === "steps" ? [] : passage.places);
  const places = placesOf([message]).filter((place) => !shown.some(({ at }) => at === place.at));
  const lastOwn = passages.findLastIndex(isOwn);
  const after = 1 + (lastOwn >= 0 ? lastOwn : passages.findLastIndex((other) => other.message.index < message.index));
  if (places.length) {
    passages.splice(after, 0, { kind: currentBranch(session).includes(message) ? "aside" : "stray", message, places });
  }
  const first = passages.findIndex((passage) => isOwn(passage) && passage.kind !== "steps");
  return { passages, first: first >= 0 ? first : Math.max(0, Math.min(after, passages.length - 1)) };
}

/** A summary that is no boundary, and that comes after words which are not on the branch, stands for those. */
function isDetour({ messages }: Session, message: Message, branch: readonly Message[]): boolean {
  if (message.fixed || message.role === "assistant" || !isSummary(message)) return false;
  const before = messages.findLast(({ index, blocks }) => index < message.index && blocks.some(isSpoken));
  return before !== undefined && !branch.includes(before);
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
