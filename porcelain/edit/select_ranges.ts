import { PareError } from "../../plumbing/errors.ts";
import type { Message } from "../../plumbing/model/session.ts";
import type { Range } from "./ranges.ts";

export interface Selected {
  /** In file order. */
  readonly messages: readonly Message[];
  readonly warnings: readonly string[];
}

/** How a command counts messages. */
export interface Counting {
  readonly messages: readonly Message[];
  /** The number of the first. */
  readonly first: 0 | 1;
  /** The words with which the command would name these messages one by one. */
  readonly naming: (numbers: readonly number[]) => string;
}

/**
 * The messages in these ranges, which must lie within the list. A compaction summary is all that is left of the history
 * before it, so a range passes over it: it is selected only by its own number.
 */
export function selectRanges({ messages, first, naming }: Counting, ranges: readonly Range[]): Selected {
  const chosen = new Set<Message>(), spanned = new Map<Message, number>();
  for (const { from, to, named } of ranges) {
    for (let number = from; number <= to; number++) {
      const message = messages[number - first];
      if (named || message.fixed || !message.blocks.some(({ use }) => use === "summary")) chosen.add(message);
      else spanned.set(message, number);
    }
  }
  const spared = [...spanned].filter(([message]) => !chosen.has(message)).map(([, number]) => number);
  const warnings = spared.length
    ? [`kept the compaction summary, which a range never removes: to remove it, name it with ${naming(spared)}`]
    : [];
  return { messages: [...chosen].sort((a, b) => a.index - b.index), warnings };
}

export function requireSome({ messages, warnings }: Selected): void {
  if (!messages.length) throw new PareError("empty-plan", ["no messages are selected", ...warnings].join("; "));
}
