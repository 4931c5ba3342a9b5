import type { Message } from "./session.ts";

/** A set of one session's messages, at a byte for each. A `Set` hashes every message, and there can be millions. */
export class MessageSet {
  readonly #members: Uint8Array;

  /** `all` are those that can be members, in file order. */
  constructor(all: readonly Message[], members: readonly Message[] = []) {
    this.#members = new Uint8Array((all.at(-1)?.index ?? -1) + 1);
    for (const message of members) this.add(message);
  }

  add({ index }: Message): void {
    this.#members[index] = 1;
  }

  has({ index }: Message): boolean {
    return this.#members[index] === 1;
  }
}
