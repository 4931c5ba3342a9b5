import type { Message } from "../../model/session.ts";
import { digestOf } from "../../model/text.ts";

/**
 * The messages that have ids, by id. Of two with one id, the later wins.
 *
 * It is a hash table of positions, at about 8 bytes a message. A `Map` takes 40, and half as much again while it grows.
 * A slot holds a position plus 1, or 0 while it is free. At least a third stay free, so every search ends.
 */
export class MessagesById<Facts> {
  /** The number of different ids. */
  readonly size: number = 0;
  /** Whether two messages have one id. */
  readonly hasRepeats: boolean = false;
  readonly #messages: readonly Message<Facts>[];
  readonly #slots: Int32Array;

  constructor(messages: readonly Message<Facts>[]) {
    this.#messages = messages;
    this.#slots = new Int32Array(2 ** Math.ceil(Math.log2(1.5 * messages.length + 1)));
    for (let at = 0; at < messages.length; at++) {
      const { id } = messages[at];
      if (id === null) continue;
      const slot = this.#slotOf(id);
      if (this.#slots[slot]) this.hasRepeats = true;
      else this.size++;
      this.#slots[slot] = at + 1;
    }
  }

  get(id: string): Message<Facts> | undefined {
    const held = this.#slots[this.#slotOf(id)];
    return held ? this.#messages[held - 1] : undefined;
  }

  has(id: string): boolean {
    return this.get(id) !== undefined;
  }

  /** The slot that holds `id`, or the free one that would. */
  #slotOf(id: string): number {
    const slots = this.#slots, mask = slots.length - 1;
    let slot = digestOf(id) & mask;
    while (slots[slot] && this.#messages[slots[slot] - 1].id !== id) slot = (slot + 1) & mask;
    return slot;
  }
}
