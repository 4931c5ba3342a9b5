import type { Block } from "../model/block.ts";
import { placesOf, threadPlaces } from "../model/bodies.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { type Item, threadItems } from "./items.ts";

/** Folded items with nothing between them that matters, which one log stands for. */
export interface Stretch {
  readonly items: readonly Item[];
  /** Its message also holds something that is dropped, which a range would bring back. */
  readonly besideDropped: boolean;
  /** The message that its log should follow. */
  readonly after: Message;
}

/** A call's target is cut after some 400 characters, and a log's must stay whole. */
const MOST_REFERENCES = 20;

/** The stretches that these folds make. `isGone` holds for what is folded or dropped. */
export function stretchesOf(
  session: Session,
  isFolded: (block: Block) => boolean,
  isGone: (place: Place) => boolean,
): Stretch[] {
  const items = new Map(threadItems(session).map((item) => [item.place.block, item]));
  const withDropped = new Set<Message>();
  for (const { place } of items.values()) {
    if (!isFolded(place.block) && isGone(place) && !isBlank(place)) withDropped.add(place.message);
  }
  const stretches: (Stretch & { items: Item[] })[] = [];
  let open: typeof stretches[number] | undefined, previous: Item | undefined;
  for (const place of threadPlaces(session)) {
    const item = items.get(place.block);
    if (item && isFolded(place.block)) {
      const besideDropped = withDropped.has(place.message);
      if (open?.besideDropped === besideDropped && continues(open, place.message)) open.items.push(item);
      else stretches.push(open = { items: [item], besideDropped, after: hostOf(session, item, previous, isGone) });
    } else if (item ? !isBlank(place) : interrupts(place, isGone)) open = undefined;
    previous = item ?? previous;
  }
  return stretches;
}

/** A log stands where its first call stood, and so before the parallel calls that stay. */
function hostOf(
  { thread }: Session,
  first: Item,
  previous: Item | undefined,
  isGone: (place: Place) => boolean,
): Message {
  const { message, at } = first.step?.call ?? first.place;
  if (previous && previous.place.message.index >= message.index) return first.place.message;
  const firstKept = placesOf([message]).find((place) => place.block.kind !== "thinking" && !isGone(place));
  return firstKept && firstKept.at > at ? thread[thread.indexOf(message) - 1] ?? message : message;
}

/** Whether the work before and after a block cannot be told as one. Instructions and reminders can stand anywhere. */
function interrupts(place: Place, isGone: (place: Place) => boolean): boolean {
  const { kind, use } = place.block;
  return kind === "prompt" || use === "summary" || (use === "output" && !isGone(place));
}

function isBlank({ block }: Place): boolean {
  return block.kind === "answer" && block.flaw === "empty-content";
}

function continues({ items, besideDropped }: Stretch, message: Message): boolean {
  const last = items.at(-1)!.place.message;
  if (besideDropped && items.length >= MOST_REFERENCES) return false;
  return message.turn === last.turn && message.index >= last.index;
}
