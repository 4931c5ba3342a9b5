import { seedBeside } from "../shared/ids.ts";
import type { PiMessage } from "./describe.ts";
import type { PiSession } from "./link.ts";

/** The id of an entry that pare adds beside `entry`. Pi takes any string, and its own have 8 digits. */
export function addedId(session: PiSession, entry: PiMessage, purpose: string): string {
  return seedBeside(session, entry, purpose, 16);
}

/** An entry's id in the fork, where one that had none is given one. */
export function idOf(session: PiSession, entry: PiMessage): string {
  return entry.id ?? addedId(session, entry, "id");
}

/** The id of the entry that holds a fork's branches together when their common start is gone. */
export function rootId(session: PiSession): string {
  return addedId(session, session.messages[0], "root");
}
