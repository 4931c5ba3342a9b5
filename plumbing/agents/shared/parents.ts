import type { Fault } from "../../model/fault.ts";
import { MessageSet } from "../../model/message_set.ts";
import { isDropped, type Plan } from "../../model/plan.ts";
import type { Message } from "../../model/session.ts";

/** A message whose parent cannot be followed. */
export interface Gap<Facts> {
  readonly message: Message<Facts>;
  /** The nearest message before it in the file that the walk has not passed. */
  readonly previous?: Message<Facts>;
  /** Its parent is there, and descends from it. */
  readonly cycle: boolean;
  readonly walked: MessageSet;
}

/**
 * The path from the root to `leaf`, and the same as a set. `messages` are in file order. At each gap `cross` names the
 * message to go on from, or none to end the walk.
 */
export function walkParents<Facts>(
  messages: readonly Message<Facts>[],
  leaf: Message<Facts> | undefined,
  parentOf: (message: Message<Facts>) => Message<Facts> | undefined,
  cross: (gap: Gap<Facts>) => Message<Facts> | undefined,
): { path: Message<Facts>[]; onPath: MessageSet } {
  const path: Message<Facts>[] = [], walked = new MessageSet(messages);
  const unwalkedBefore = unwalkedFinder(messages, walked);
  for (let message = leaf; message;) {
    path.push(message);
    walked.add(message);
    const parent = parentOf(message);
    if (parent && !walked.has(parent)) {
      message = parent;
      continue;
    }
    message = cross({ message, previous: unwalkedBefore(message), cycle: parent !== undefined, walked });
  }
  return { path: path.reverse(), onPath: walked };
}

/** Finds the nearest earlier message that a walk has not passed. A walk can go forward in the file, as well as back. */
function unwalkedFinder<Facts>(
  messages: readonly Message<Facts>[],
  walked: MessageSet,
): (message: Message<Facts>) => Message<Facts> | undefined {
  // From a position that has been stepped over to where that search ended, so that none is stepped over twice.
  const shortcuts = new Map<number, number>();
  return ({ index }) => {
    let low = 0, high = messages.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (messages[middle].index < index) low = middle + 1;
      else high = middle;
    }
    const passed: number[] = [];
    let at = low - 1;
    for (; at >= 0 && walked.has(messages[at]); at = shortcuts.get(at) ?? at - 1) passed.push(at);
    for (const position of passed) shortcuts.set(position, at);
    return messages[at];
  };
}

/**
 * Finds the id that takes the place of a dropped message: that of its nearest surviving ancestor, or null. An ancestor
 * that was never in the file is kept as it is. Each message is walked once, however many ask.
 */
export function survivingAncestors<Facts>(
  plan: Plan<Facts>,
  ids: Pick<ReadonlyMap<string, Message<Facts>>, "get">,
  parentOf: (message: Message<Facts>) => string | null = (message) => message.parentId,
): (id: string | null) => string | null {
  const found = new Map<string, string | null>();
  return (start) => {
    const walked: string[] = [];
    let id = start;
    while (id !== null) {
      const message = ids.get(id), known = found.get(id);
      if (!message || !isDropped(plan, message)) break;
      if (known !== undefined) {
        id = known;
        break;
      }
      // Marked at once, so that a cycle ends here.
      found.set(id, null);
      walked.push(id);
      id = parentOf(message);
    }
    for (const dropped of walked) found.set(dropped, id);
    return id;
  };
}

/** Broken links, each saying how much of a conversation of `total` messages is still reached. */
export function withReach(breaks: readonly Fault[], total: number, stranded: number): Fault[] {
  const percent = Math.floor(100 - 100 * stranded / total);
  const reach = `only ${total - stranded} of ${total} messages (${percent}%) are reached`;
  return breaks.map((fault) =>
    fault.severity === "error" ? { ...fault, message: `${fault.message}, so ${reach}` } : fault
  );
}
