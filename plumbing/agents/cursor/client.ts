import type { Client } from "../../model/client.ts";
import { isDatabase } from "../shared/sqlite.ts";
import type { Facts } from "./describe.ts";

export const client: Client<Facts> = {
  enclosing: () => undefined,
  resume: () => null,
  removalHint: () => "Delete the chat in Cursor.",
  refusesInPlace: ({ path }) => isDatabase(path) ? "pare never writes Cursor's database" : undefined,
  forkNote: "Cursor does not read this file: the chat in Cursor is unchanged, and the edited copy cannot be resumed",
};
