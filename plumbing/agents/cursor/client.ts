import type { Client } from "../../model/client.ts";
import type { Facts } from "./describe.ts";

export const client: Client<Facts> = {
  instructionFiles: ["AGENTS.md", ".cursor/rules", ".cursorrules"],
  enclosing: () => undefined,
  resume: () => null,
  forkNote: "Cursor does not read this file: the chat in Cursor is unchanged, and the edited copy cannot be resumed",
};
