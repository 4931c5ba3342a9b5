import { referenceTo, stateTag } from "../model/reference.ts";
import type { Session } from "../model/session.ts";
import { isBlank, type Item, threadItems } from "./items.ts";

/**
 * Gives the command that prints some items of this session, and no others: what stays now may be dropped later. A range
 * takes whole messages, so an item that shares its message with one outside the log is named by its reference.
 */
export function recallCommands(session: Session): (items: readonly Item[]) => string {
  const tag = stateTag(session);
  const all = Map.groupBy(threadItems(session).filter(({ place }) => !isBlank(place)), indexOf);
  const indices = [...all.keys()].sort((a, b) => a - b);
  const following = new Map(indices.map((index, at) => [index, indices[at + 1]]));
  return (items) => {
    const told = items.filter(({ place }) => !isBlank(place));
    const own = Map.groupBy((told.length ? told : items).toSorted((a, b) => indexOf(a) - indexOf(b)), indexOf);
    const isWhole = (index: number | undefined): boolean =>
      index !== undefined && own.has(index) && own.get(index)!.length === all.get(index)?.length;
    const words: string[] = [];
    let from: number | undefined;
    for (const [index, inMessage] of own) {
      if (!isWhole(index)) {
        for (const { place } of inMessage) words.push(referenceTo(tag, place));
        continue;
      }
      from ??= index;
      if (isWhole(following.get(index))) continue;
      words.push(`${tag}:${from}-${index}`);
      from = undefined;
    }
    return `pare recall ${words.join(" ")}`;
  };
}

function indexOf({ place }: Item): number {
  return place.message.index;
}
