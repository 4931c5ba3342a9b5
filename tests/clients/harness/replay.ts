import assert from "node:assert/strict";
import { DRIVERS } from "./drivers/drivers.ts";
import { readRecords } from "./files.ts";
import { Lab, type Resumed } from "./lab.ts";
import type { ClientOptions, DisplayedItem } from "./types.ts";

/** A lab for the client that wrote `file`, set up as it was then. */
export function labFor(file: string, options?: ClientOptions): Lab {
  // An export of OpenCode's. Only in one from 1.x does a message have `info`.
  if (file.endsWith(".json")) {
    const client = JSON.parse(Deno.readTextFileSync(file)).messages[0].info ? "opencode1" : "opencode";
    return new Lab(client, options);
  }
  const records = readRecords(file);
  const client = { session_meta: "codex", session: "pi", "session.start": "copilot" }[records[0]?.type] ?? "claude";
  return new Lab(client, { ...DRIVERS[client].optionsOf(records), ...options });
}

/** Resumes a copy of any session file in a home of its own. */
export async function replay(file: string, options?: ClientOptions): Promise<Resumed> {
  using lab = labFor(file, options);
  return await lab.resume(lab.install(file));
}

/** What Codex shows on opening a copy of `file`: the items of each turn, less any inherited through `history_base`. */
export async function codexHistory(file: string): Promise<DisplayedItem[][]> {
  using lab = labFor(file);
  const { displayed, failure } = await lab.converse([], lab.install(file));
  assert.ok(displayed, failure);
  return displayed;
}
