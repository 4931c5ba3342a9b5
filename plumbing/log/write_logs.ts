import type { Block } from "../model/block.ts";
import type { Edit, LogSize } from "../model/edit.ts";
import { wrapNote } from "../model/note.ts";
import { type Addition, isRemoved, type Plan } from "../model/plan.ts";
import type { Message, Session } from "../model/session.ts";
import { endingsOf, entriesOf } from "./entries_of.ts";
import type { Line, Narration, Unlisted } from "./entry.ts";
import type { Item } from "./items.ts";
import { writeLog } from "./log_text.ts";
import { recallCommands } from "./recall_command.ts";
import { Shortener } from "./shorten.ts";
import { stretchesOf } from "./stretches.ts";

/** A log, and the message whose place it takes. */
export interface PlacedLog {
  readonly after: Message;
  readonly addition: Addition;
}

/** Codex cuts the middle out of a result of 48,000 bytes when it resumes. */
const LONGEST_LOG = 40_000;
/** A call's target is cut after 400 characters, and a log's must stay whole. */
const LONGEST_COMMAND = 380;

type ItemLines = (Line | Narration | Unlisted)[];

/** The logs that stand for what `edits` fold, in order. */
export function writeLogs(session: Session, plan: Plan, edits: readonly Edit[]): PlacedLog[] {
  const sizes = new Map<Block, LogSize>();
  for (const edit of edits) {
    if (edit.op === "fold") sizes.set(session.messages[edit.index].blocks[edit.block ?? 0], edit);
  }
  if (!sizes.size) return [];
  const sizeOf = ({ place }: Item): LogSize => sizes.get(place.block)!;
  const stretches = stretchesOf(
    session,
    (block) => sizes.has(block),
    ({ message, at }) => isRemoved(plan, message, at),
  );
  const shortener = new Shortener(), endings = endingsOf(session), commandOf = recallCommands(session);
  const logs: PlacedLog[][] = [];
  // The shortener goes from the latest to the oldest.
  for (const [at, stretch] of [...stretches.entries()].reverse()) {
    const next = stretches[at + 1]?.items[0].place.message;
    if (next && hasAnswerBetween(session, stretch.items.at(-1)!.place.message, next)) shortener.passAnswer();
    const entries = entriesOf(session, stretch.items, (item) => sizeOf(item).keep, endings), lines: ItemLines[] = [];
    for (let item = entries.length - 1; item >= 0; item--) {
      const size = sizeOf(stretch.items[item]);
      lines.push(entries[item].toReversed().map((entry) => shortener.shorten(entry, size)).reverse());
    }
    logs.push(
      textsOf(stretch.items, lines.reverse(), logs.length === 0, commandOf).map((text) => ({
        after: stretch.after,
        addition: { kind: "step", ...text },
      })),
    );
  }
  return logs.reverse().flat();
}

function hasAnswerBetween({ messages }: Session, from: Message, to: Message): boolean {
  const between = messages.slice(from.index + 1, to.index);
  return between.some(({ live, blocks }) => live && blocks.at(-1)?.kind === "answer");
}

interface LogText {
  readonly command: string;
  readonly output: string;
}

/** One log, or several if one would be too long. `lines` has those of each item. */
function textsOf(
  items: readonly Item[],
  lines: readonly ItemLines[],
  teaches: boolean,
  commandOf: (items: readonly Item[]) => string,
): LogText[] {
  const output = wrapNote(writeLog(lines.flat(), teaches)), bytes = new TextEncoder().encode(output).length;
  const command = commandOf(items), excess = Math.max(bytes / LONGEST_LOG, command.length / LONGEST_COMMAND);
  if (excess <= 1 || items.length === 1) return [{ command, output }];
  const texts: LogText[] = [], size = Math.ceil(items.length / Math.ceil(excess));
  for (let at = 0; at < items.length; at += size) {
    const end = at + size;
    texts.push(...textsOf(items.slice(at, end), lines.slice(at, end), teaches && end >= items.length, commandOf));
  }
  return texts;
}
