import type { LogSize } from "../model/edit.ts";
import type { Session } from "../model/session.ts";
import { actionsOf } from "./actions_of.ts";
import { backgroundOf } from "./background_work.ts";
import { MILESTONE } from "./command/role_of.ts";
import { entryReader, SAYS_NOTHING } from "./entries_of.ts";
import type { Action, LogLine } from "./entry.ts";
import { NO_EXCERPT } from "./excerpter.ts";
import { logOf } from "./find_logs.ts";
import type { Folds, Item } from "./items.ts";
import { lineOf, type Shortener } from "./shorten.ts";

/** What a log says of one item. */
export interface LogPart {
  readonly item: Item;
  readonly lines: readonly LogLine[];
}

/** What a log says of each item of its stretch. The shortener has been given all that is folded later. */
export function partsOf(session: Session, items: readonly Item[], folds: Folds, shortener: Shortener): LogPart[] {
  const read = entryReader(session, items, folds);
  const parts = items.toReversed().map((item): LogPart => {
    const size = folds.sizes.get(item.place)!;
    const entries = isOnlyCounted(session, item, shortener, size) ? SAYS_NOTHING : read(item);
    return { item, lines: entries.toReversed().map((entry) => shortener.shorten(entry, size)).reverse() };
  }).reverse();
  const saysNothing = parts.every(({ lines }) => lines.every((line) => line.kind === "unlisted" && line.silent));
  return saysNothing ? withLastNamed(session, parts) : parts;
}

/** Whether the index alone shows that a step will get no line, so that none of its text need be read. */
function isOnlyCounted(session: Session, { step, place }: Item, shortener: Shortener, size: LogSize): boolean {
  if (!step?.call || place.block.use === "log" || backgroundOf(session).byStep.has(step)) return false;
  if (shortener.isPastHorizon(size)) return true;
  const { use, target = "" } = step.call.block;
  if (place.block.failed || !shortener.isPastNaming("read", size)) return false;
  if (use === "read" || use === "search") return true;
  return use === "run" && shortener.isPastNaming("run", size) && !MILESTONE.test(target);
}

/** A log that would give only a number names its last action. */
function withLastNamed(session: Session, parts: LogPart[]): LogPart[] {
  const at = parts.findLastIndex(({ item, lines }) => item.step && lines.length);
  if (at < 0) return parts;
  const { item, lines } = parts[at], entries = logOf(session, item.step!)?.entries ?? actionsOf(session, [item.step!]);
  const action = entries.findLast((entry): entry is Action => "subject" in entry);
  if (!action) return parts;
  const steps = lines.reduce((sum, { steps }) => sum + steps, -action.steps);
  const others: LogLine = { kind: "unlisted", steps, silent: true };
  return parts.with(at, { item, lines: [others, lineOf(action, NO_EXCERPT, 0)] });
}
