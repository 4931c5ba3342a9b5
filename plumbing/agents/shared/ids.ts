import type { Message, Session } from "../../model/session.ts";
import type { Ids } from "../../model/store.ts";
import { digestOf } from "../../model/text.ts";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export const UUIDS: Ids = {
  form: "a UUID",
  create: () => crypto.randomUUID(),
  parse: (text) => UUID.test(text) ? text.toLowerCase() : undefined,
};

/** The UUID of the composed record with this number, of at most 16, from a stamp's seed. */
export function derivedUuid(seed: string, number = 0): string {
  return `${number.toString(16)}${seed.slice(1)}`.replace(/(.{8})(.{4})(.{3})(.{3})/, "$1-$2-4$3-8$4-");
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

/** The seed of the ids of what pare adds beside `message`. `purpose` tells several additions apart. */
export function seedBeside({ id }: Pick<Session, "id">, message: Message, purpose: string, length = 30): string {
  return derivedHex([id, message.id ?? "", purpose], message.index, length);
}
