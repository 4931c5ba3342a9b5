import type { Place, Session } from "./session.ts";

type Address = Pick<Place, "message" | "at">;

/** A map from one session's blocks, at eight bytes for each. A `Map` hashes every key, and there can be millions. */
export class PlaceMap<Value> {
  /** By index: the slot of the message's first block. */
  readonly #starts: Int32Array;
  readonly #values: (Value | undefined)[];

  constructor(session: Session) {
    this.#starts = session.cache.blockStarts ??= blockStarts(session);
    this.#values = new Array(this.#starts.at(-1));
  }

  get({ message, at }: Address): Value | undefined {
    return at < message.blocks.length ? this.#values[this.#starts[message.index] + at] : undefined;
  }

  has(place: Address): boolean {
    return this.get(place) !== undefined;
  }

  set({ message, at }: Address, value: Value): void {
    this.#values[this.#starts[message.index] + at] = value;
  }
}

function blockStarts({ messages }: Session): Int32Array {
  const starts = new Int32Array(messages.length + 1);
  for (const { index, blocks } of messages) starts[index + 1] = starts[index] + blocks.length;
  return starts;
}
