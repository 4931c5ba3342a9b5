import type { Fault } from "../../model/fault.ts";
import { isDropped, type Plan } from "../../model/plan.ts";
import type { Message } from "../../model/session.ts";
import { digestOf } from "../../model/text.ts";

/** The messages that have ids, by id. Of two with one id, the later wins. */
export function byId<Facts>(messages: readonly Message<Facts>[]): Map<string, Message<Facts>> {
  const found = new Map<string, Message<Facts>>();
  for (const message of messages) if (message.id !== null) found.set(message.id, message);
  return found;
}

/**
 * Finds the id that takes the place of a dropped message: that of its nearest surviving ancestor, or null. An ancestor
 * that was never in the file is kept as it is. Each message is walked once, however many ask.
 */
export function heirFinder<Facts>(
  plan: Plan<Facts>,
  ids: Pick<ReadonlyMap<string, Message<Facts>>, "get">,
  parentOf: (message: Message<Facts>) => string | null = (message) => message.parentId,
): (id: string | null) => string | null {
  const heirs = new Map<string, string | null>();
  return (start) => {
    const walked: string[] = [];
    let id = start;
    while (id !== null) {
      const message = ids.get(id), known = heirs.get(id);
      if (!message || !isDropped(plan, message)) break;
      if (known !== undefined) {
        id = known;
        break;
      }
      // Marked at once, so that a cycle ends here.
      heirs.set(id, null);
      walked.push(id);
      id = parentOf(message);
    }
    for (const dropped of walked) heirs.set(dropped, id);
    return id;
  };
}

/** Broken links, each saying how much of a conversation of `total` messages is still reached. */
export function withReach(breaks: readonly Fault[], total: number, stranded: number): Fault[] {
  const reach = `only ${total - stranded} of ${total} messages (${
    Math.floor(100 - 100 * stranded / total)
  }%) are reached`;
  return breaks.map((fault) =>
    fault.severity === "error" ? { ...fault, message: `${fault.message}, so ${reach}` } : fault
  );
}

/**
 * Hex digits for the id of a line that pare adds beside the message at `index`. A plan always gives the same ids. They
 * end in the index, since hashes alone would collide among the notes of a huge session.
 */
export function derivedHex(seed: readonly string[], index: number, length: number): string {
  let hex = "";
  for (let hash = index; hex.length < length;) {
    for (const part of seed) hash = digestOf(`${hash} ${part}`);
    hex += (hash >>> 2).toString(16).padStart(7, "0");
  }
  return hex.slice(0, length - 8) + index.toString(16).padStart(8, "0");
}
