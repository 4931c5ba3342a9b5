import type { Block } from "../model/block.ts";
import { additionTokens } from "../model/context_tokens.ts";
import type { Edit, LogSize } from "../model/edit.ts";
import { type Addition, isRemoved, type Plan } from "../model/plan.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { estimateTokens } from "../tokens/estimate_tokens.ts";
import type { Rates } from "../tokens/rates.ts";
import { rememberEntries } from "./entries_of.ts";
import { recallCommands } from "./recall_command.ts";
import { Shortener } from "./shorten.ts";
import { logTexts, LONGEST_LOG } from "./split_log.ts";
import { partsOf } from "./parts_of.ts";
import { stateOf } from "./state/state_of.ts";
import { stretchesOf } from "./stretches.ts";
import { Repeats } from "./without_repeats.ts";

/** A log, and the message whose place it takes. */
export interface PlacedLog {
  readonly after: Message;
  readonly addition: Addition;
}

/** The bytes that the last log needs for its heading, a line and the facts. */
const BESIDE_PASSAGES = 2000;

/** The most bytes of a result that the client sends whole, beside a message. */
type LongestAt = (message: Message) => number | undefined;

/** The logs that stand for what `edits` fold, in order, each of at most the bytes that hold where it stands. */
export function writeLogs(session: Session, plan: Plan, edits: readonly Edit[], longestAt: LongestAt): PlacedLog[] {
  const sizes = new Map<Block, LogSize>();
  for (const edit of edits) {
    if (edit.op === "fold") sizes.set(session.messages[edit.index].blocks[edit.block ?? 0], edit);
  }
  return logsOf(session, sizes, ({ message, at }) => isRemoved(plan, message, at), longestAt);
}

/**
 * The context tokens of the logs for the blocks in `sizes`, which has all blocks of each folded step. `isGone` holds
 * for those and for what is dropped. Entries and their contents are read once for a session, however often this is asked.
 */
export function logTokens(
  session: Session,
  sizes: ReadonlyMap<Block, LogSize>,
  isGone: (place: Place) => boolean,
  rates: Rates = session.rates,
): number {
  rememberEntries(session);
  const { longestResult, longestResultAt } = session.agent.format;
  const logs = logsOf(session, sizes, isGone, (message) => longestResultAt?.(session, message) ?? longestResult);
  const framing = Math.round(logs.length * framingTokens(session) * rates.factor);
  return logs.reduce((sum, { addition }) => sum + additionTokens({ rates }, addition), framing);
}

/** What the agent's call has beside its command: the names of its arguments, and perhaps a description. */
function framingTokens({ agent: { format } }: Session): number {
  const command = "pare recall 123456:1-2", stamp = { seed: "0".repeat(30), time: new Date(0).toISOString() };
  const parts = format.compose({ kind: "step", command, output: "" }, stamp).flatMap((record) => format.parts(record));
  return estimateTokens(parts.find(({ kind }) => kind === "call")?.text ?? command) - estimateTokens(command);
}

function logsOf(
  session: Session,
  sizes: ReadonlyMap<Block, LogSize>,
  isGone: (place: Place) => boolean,
  longestAt: LongestAt,
): PlacedLog[] {
  if (!sizes.size) return [];
  const areSentAlike = (one: Message, other: Message): boolean => longestAt(one) === longestAt(other);
  const stretches = stretchesOf(session, (block) => sizes.has(block), isGone, areSentAlike);
  const isTold = (place: Place): boolean => sizes.has(place.block) || !isGone(place);
  const last = stretches.at(-1);
  if (!last) return [];
  const shortener = new Shortener();
  // The shortener goes from the latest to the oldest.
  const parts = stretches.toReversed().map(({ items }, at) => {
    const next = stretches[stretches.length - at]?.items[0].place.message;
    if (next && hasAnswerBetween(session, items.at(-1)!.place.message, next)) shortener.passAnswer();
    return partsOf(session, items, { sizes, shortener, isTold });
  }).reverse();
  const room = Math.min(shortener.room, (longestAt(last.after) ?? LONGEST_LOG) - BESIDE_PASSAGES);
  // The logs have the lines of reports that the state would repeat. They never rely on it, since it is replaced.
  const shown = parts.flat().flatMap(({ lines }) =>
    lines.flatMap((line) => line.kind === "report" ? line.excerpt : [])
  );
  const state = stateOf(session, last.items.at(-1)!, { sizes, isGone, room, shown });
  const commandOf = recallCommands(session), repeats = new Repeats();
  return stretches.flatMap(({ after }, at) => {
    const told = parts[at].map(({ item, lines }) => ({ item, lines: lines.map((line) => repeats.without(line)) }));
    const isLast = at === stretches.length - 1;
    const texts = logTexts(told, { isLast, state: isLast ? state : undefined, longest: longestAt(after), commandOf });
    return texts.map((text): PlacedLog => ({ after, addition: { kind: "step", ...text } }));
  });
}

function hasAnswerBetween({ messages }: Session, from: Message, to: Message): boolean {
  const between = messages.slice(from.index + 1, to.index);
  return between.some(({ live, blocks }) => live && blocks.at(-1)?.kind === "answer");
}
