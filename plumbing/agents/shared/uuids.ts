import type { Ids } from "../../model/store.ts";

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
