import { referenceTo, tagOf } from "../model/reference.ts";
import type { Session } from "../model/session.ts";
import { threadSteps } from "../model/steps.ts";
import { isLog } from "./find_logs.ts";
import { itemsBetween } from "./items.ts";
import type { Stretch } from "./stretches.ts";

/** Gives the command that prints a stretch of this session. */
export function recallCommands(session: Session): (stretch: Stretch) => string {
  const tag = tagOf(session.id),
    taken = new Set(threadSteps(session).filter(isLog).map(({ call }) => call!.block.target));
  return ({ items, besideDropped }) => {
    if (besideDropped) return `pare recall ${items.map(({ place }) => referenceTo(tag, place)).join(" ")}`;
    let from = items[0].place.message.index;
    const command = (): string => `pare recall ${tag}:${from}-${items.at(-1)!.place.message.index}`;
    // A trim in place keeps the tag, and a range has no check that would tell it from an older log's.
    while (taken.has(command()) && from > 0 && !itemsBetween(session, from - 1, from - 1).length) from--;
    return command();
  };
}
