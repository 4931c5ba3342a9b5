import type { Message } from "./session.ts";

/** A set of one session's messages, at a byte for each. A `Set` hashes every message, and there can be millions. */
export class MessageSet {
  readonly #members: Uint8Array;

  constructor(all: readonly Message[], members: readonly Message[] = []) {
    this.#members = new Uint8Array(all.length);
    for (const message of members) this.add(message);
  }

  add({ index }: Message): void {
    this.#members[index] = 1;
  }

  has({ index }: Message): boolean {
    return this.#members[index] === 1;
  }
}
