import type { Block } from "../model/block.ts";
import type { Edit, LogSize } from "../model/edit.ts";
import { type Addition, isRemoved, type Plan } from "../model/plan.ts";
import type { Message, Session } from "../model/session.ts";
import { endingsOf, entriesOf } from "./entries_of.ts";
import type { Item } from "./items.ts";
import { type LogPart, logTexts } from "./split_log.ts";
import { recallCommands } from "./recall_command.ts";
import { Shortener } from "./shorten.ts";
import { stretchesOf } from "./stretches.ts";

/** A log, and the message whose place it takes. */
export interface PlacedLog {
  readonly after: Message;
  readonly addition: Addition;
}

/** The logs that stand for what `edits` fold, in order, each of at most the bytes that hold where it stands. */
export function writeLogs(
  session: Session,
  plan: Plan,
  edits: readonly Edit[],
  longestAt: (message: Message) => number | undefined,
): PlacedLog[] {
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
    (one, other) => longestAt(one) === longestAt(other),
  );
  const shortener = new Shortener(), endings = endingsOf(session), commandOf = recallCommands(session);
  const logs: PlacedLog[][] = [];
  // The shortener goes from the latest to the oldest.
  for (const [at, stretch] of [...stretches.entries()].reverse()) {
    const next = stretches[at + 1]?.items[0].place.message;
    if (next && hasAnswerBetween(session, stretch.items.at(-1)!.place.message, next)) shortener.passAnswer();
    const { items, after } = stretch, entries = entriesOf(session, items, (item) => sizeOf(item).keep, endings);
    const parts: LogPart[] = [];
    for (const [position, item] of [...items.entries()].reverse()) {
      const lines = entries[position].toReversed().map((entry) => shortener.shorten(entry, sizeOf(item)));
      parts.push({ item, lines: lines.reverse() });
    }
    const texts = logTexts(parts.reverse(), { teaches: logs.length === 0, longest: longestAt(after), commandOf });
    logs.push(texts.map((text) => ({ after, addition: { kind: "step", ...text } })));
  }
  return logs.reverse().flat();
}

function hasAnswerBetween({ messages }: Session, from: Message, to: Message): boolean {
  const between = messages.slice(from.index + 1, to.index);
  return between.some(({ live, blocks }) => live && blocks.at(-1)?.kind === "answer");
}
