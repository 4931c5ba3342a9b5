import type { Change } from "./plan.ts";
import type { Message } from "./session.ts";

const NO_BLOCKS: ReadonlyMap<number, string | null> = new Map();
const NONE: readonly never[] = [];

/** Most changes only drop a message, and all of those are this one object. */
const ONLY_DROPPED: Change = blankChange(true);

/** What a plan changes, by the index of the message. Every stage asks it about every message, so it is an array. */
export class Changes {
  readonly #changes: (Change | undefined)[];

  constructor(messages: readonly Message[]) {
    this.#changes = new Array(messages.length).fill(undefined);
  }

  get(index: number): Readonly<Change> | undefined {
    return this.#changes[index];
  }

  /** The indices of the messages that change. */
  keys(): number[] {
    const indices: number[] = [];
    for (let index = 0; index < this.#changes.length; index++) if (this.#changes[index]) indices.push(index);
    return indices;
  }

  /** The changes that do more than drop a message. */
  values(): Change[] {
    return this.#changes.filter((change): change is Change => change !== undefined && change !== ONLY_DROPPED);
  }

  /** A message's change, to be added to. */
  of({ index }: Message): Change {
    const change = this.#changes[index];
    if (change && change !== ONLY_DROPPED) return change;
    return this.#changes[index] = blankChange(change === ONLY_DROPPED);
  }

  drop({ index }: Message): void {
    const change = this.#changes[index] ?? ONLY_DROPPED;
    const hasMore = change.fixes.length > 0 || change.parentId !== undefined || change.movedAfter !== undefined ||
      change.before.length + change.after.length > 0;
    if (hasMore) change.dropped = true;
    else this.#changes[index] = ONLY_DROPPED;
  }

  /** Gives a block a new text, or with null removes it. */
  setBlock(message: Message, at: number, text: string | null): void {
    const change = this.of(message);
    const own = change.blocks === NO_BLOCKS ? new Map() : change.blocks as Map<number, string | null>;
    change.blocks = own.set(at, text);
  }

  /** The API refuses an empty message, so a message goes with its last block. */
  removeBlock(message: Message, at: number): void {
    const { dropped, blocks } = this.#changes[message.index] ?? { dropped: false, blocks: NO_BLOCKS };
    if (dropped) return;
    const isLast = !message.fixed && message.blocks.every((_, other) => other === at || blocks.get(other) === null);
    if (isLast) this.drop(message);
    else this.setBlock(message, at, null);
  }
}

function blankChange(dropped: boolean): Change {
  return { dropped, blocks: NO_BLOCKS, before: NONE, after: NONE, parentId: undefined, fixes: NONE, unanswered: NONE };
}
