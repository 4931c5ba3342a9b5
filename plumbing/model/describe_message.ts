import type { Block } from "./block.ts";
import { blockText, placesOf } from "./bodies.ts";
import type { Message, Place, Session } from "./session.ts";
import { isStepBlock } from "./steps.ts";
import { oneLine } from "./text.ts";

/** Whether a block is the user's or the assistant's own text. */
export function isSpoken({ kind, flaw }: Block): boolean {
  return (kind === "prompt" || kind === "answer") && flaw !== "empty-content";
}

export function isVisible({ blocks, fixed }: Message): boolean {
  return !fixed && blocks.some(isSpoken);
}

/** The user, assistant and tool lines, which `cut` numbers from 1. */
export function conversationOf({ messages }: Session): Message[] {
  return messages.filter(({ role }) => role !== "system");
}

/** The number that `cut` takes for each conversation message. */
export function messageNumbers(session: Session): Map<Message, number> {
  return new Map(conversationOf(session).map((message, at) => [message, at + 1]));
}

/** A block's text for a reader, with a label where the text alone would not say what it is. */
export function labelledText(session: Session, place: Place): string {
  const { kind, tool, pixels, pages } = place.block;
  if (pages) return "[PDF]";
  if (kind === "image") return pixels ? `[image ${sizeText(pixels)}]` : "[image]";
  const text = blockText(session, place);
  if (kind === "call") return `[${tool}] ${text}`;
  return kind === "thinking" ? `[thinking] ${text}`.trimEnd() : text;
}

/** A message's whole text. For a visible message, without its thinking and what was injected beside it. */
export function messageText(session: Session, message: Message): string {
  const places = placesOf([message]),
    shown = isVisible(message) ? places.filter(({ block }) => isSpoken(block) || isStepBlock(block)) : places;
  return shown.map((place) => labelledText(session, place)).join("\n");
}

export function messagePreview(session: Session, message: Message, length: number): string {
  return oneLine(messageText(session, message), length);
}

/** `800x600`. */
export function sizeText({ width, height }: NonNullable<Block["pixels"]>): string {
  return `${width}x${height}`;
}
