import type { Block } from "../model/block.ts";
import type { Edit, LogSize } from "../model/edit.ts";
import { wrapNote } from "../model/note.ts";
import { type Addition, isRemoved, type Plan } from "../model/plan.ts";
import type { Message, Session } from "../model/session.ts";
import { endingsOf, entriesOf } from "./entries_of.ts";
import type { Entry, Line, Narration, Unlisted } from "./entry.ts";
import type { Item } from "./items.ts";
import { writeLog } from "./log_text.ts";
import { Shortener } from "./shorten.ts";
import { recallCommand, type Stretch, stretchesOf } from "./stretches.ts";

/** A log, and the message whose place it takes. */
export interface PlacedLog {
  readonly after: Message;
  readonly addition: Addition;
}

/** Codex cuts the middle out of a result of 48,000 bytes when it resumes. */
const LONGEST_LOG = 40_000;

type ItemLines = (Line | Narration | Unlisted)[];

/** The logs that stand for what `edits` fold, in order. */
export function writeLogs(session: Session, plan: Plan, edits: readonly Edit[]): PlacedLog[] {
  const sizes = new Map<Block, LogSize>();
  for (const edit of edits) {
    if (edit.op === "fold") sizes.set(session.messages[edit.index].blocks[edit.block ?? 0], edit);
  }
  if (!sizes.size) return [];
  const sizeOf = ({ place }: Item): LogSize => sizes.get(place.block)!, shortener = new Shortener();
  const endings = endingsOf(session);
  const stretches = stretchesOf(
    session,
    (block) => sizes.has(block),
    ({ message, at }) => isRemoved(plan, message, at),
  );
  const logs = stretches.reverse().map((stretch, later) => {
    const entries = entriesOf(session, stretch.items, (item) => sizeOf(item).keep, endings);
    return logsOf(session, stretch, shortened(entries, shortener, stretch.items.map(sizeOf)), later === 0);
  });
  return logs.reverse().flat();
}

function shortened(entries: readonly Entry[][], shortener: Shortener, sizes: readonly LogSize[]): ItemLines[] {
  const lines: ItemLines[] = [];
  for (let at = entries.length - 1; at >= 0; at--) {
    lines.push(entries[at].toReversed().map((entry) => shortener.shorten(entry, sizes[at])).reverse());
  }
  return lines.reverse();
}

/** One log, or several if one would be too long. `lines` has those of each item. */
function logsOf(session: Session, stretch: Stretch, lines: readonly ItemLines[], teaches: boolean): PlacedLog[] {
  const { items } = stretch, output = wrapNote(writeLog(lines.flat(), teaches));
  const bytes = new TextEncoder().encode(output).length;
  if (bytes <= LONGEST_LOG || items.length === 1) {
    const command = recallCommand(session, stretch);
    return [{ after: stretch.after, addition: { kind: "step", command, output } }];
  }
  const logs: PlacedLog[] = [], size = Math.ceil(items.length / Math.ceil(bytes / LONGEST_LOG));
  for (let at = 0; at < items.length; at += size) {
    logs.push(
      ...logsOf(session, { ...stretch, items: items.slice(at, at + size) }, lines.slice(at, at + size), teaches),
    );
  }
  return logs;
}
