import { placesOf, threadPlaces } from "../model/bodies.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { type Folds, isBlank, type Item, threadItems } from "./items.ts";

/** Folded items with nothing between them that matters, which one log stands for. */
interface Stretch {
  readonly items: Item[];
  /** The message that its log should follow. */
  readonly after: Message;
}

/** The stretches that these folds make. All of one have the same limit on a result's length. */
export function stretchesOf(session: Session, folds: Folds, longestAt: (message: Message) => number): Stretch[] {
  const items = threadItems(session), stretches: Stretch[] = [];
  let open: Stretch | undefined, next = 0;
  let turn: number | null = null;
  for (const place of threadPlaces(session)) {
    const isFolded = folds.sizes.has(place);
    // A turn whose opening is folded, or was in an earlier round, becomes part of the one before.
    if (place.message.turn !== turn && !isFolded && !folds.isGone(place)) open = undefined;
    turn = place.message.turn;
    const previous = items[next - 1], item = items[next]?.place.block === place.block ? items[next] : undefined;
    if (item && isFolded) {
      if (open && longestAt(open.items[0].place.message) === longestAt(place.message)) open.items.push(item);
      else {
        open = { items: [item], after: hostOf(session, item, previous, folds) };
        stretches.push(open);
      }
    } else if (item ? !isBlank(place) : interrupts(place, folds)) open = undefined;
    if (item) next++;
  }
  return stretches;
}

/** A log stands where its first call stood, and so before the parallel calls that stay. */
function hostOf({ thread }: Session, first: Item, previous: Item | undefined, { isGone }: Folds): Message {
  const { message, at } = first.step?.call ?? first.place;
  if (previous && previous.place.message.index >= message.index) return first.place.message;
  const firstKept = placesOf([message]).find((place) => place.block.kind !== "thinking" && !isGone(place));
  return firstKept && firstKept.at > at ? thread[thread.indexOf(message) - 1] ?? message : message;
}

/** Whether the work before and after a block cannot be told as one. Instructions and reminders can stand anywhere. */
function interrupts(place: Place, { isGone }: Folds): boolean {
  const { use } = place.block;
  return use === "summary" || (use === "output" && !isGone(place));
}
