import { basename, dirname } from "pathe";
import { referencesIn } from "../../support/forks.ts";
import { pareJson, type RunOptions } from "../../support/run_pare.ts";
import type { Scratch } from "../../support/scratch.ts";
import { STATE } from "../storage/setup.ts";

const DAY_MS = 86_400_000;

export async function trim(home: Scratch, name: string, ...flags: string[]) {
  const { new_path, new_session_id } = await pareJson(["trim", name, ...flags], { home });
  return { path: new_path as string, id: new_session_id as string };
}

/** Removes a session as its agent's clean-up would, with the folder that goes with it. */
export function cleanUp(path: string): void {
  Deno.removeSync(path);
  const folder = basename(path) === "events.jsonl" ? dirname(path) : path.replace(/\.jsonl$/, "");
  try {
    Deno.removeSync(folder, { recursive: true });
  } catch { /* it has none */ }
}

/** The references to single steps and to ranges. */
export function offeredIn(text: string): string[] {
  return [...referencesIn(text), ...new Set(text.match(/\b\d{6}:\d+-\d+\b/g))];
}

/** What each reference gives, without where it came from. */
export async function recalled(refs: readonly string[], options: RunOptions, ...flags: string[]) {
  const records = await pareJson(["recall", ...refs, ...flags], options);
  return records.map(({ ref, blocks, text, warnings }) => ({ ref, blocks, text, warnings }));
}

export function recalledFrom(home: Scratch, fork: string) {
  return recalled(offeredIn(Deno.readTextFileSync(fork)), { home });
}

/** The files in the state folder, apart from the lock, which is empty. */
export function held(home: Scratch): string[] {
  return home.files().filter((file) => file.startsWith(STATE) && basename(file) !== "lock");
}

/** Makes what pare holds this much older. Links are left alone, since they share their time with a session. */
export function age(home: Scratch, days: number): void {
  const then = new Date(Date.now() - days * DAY_MS);
  for (const file of held(home)) if (!file.includes(".loose/")) Deno.utimeSync(home.join(file), then, then);
}

/** What an earlier pare would have left: the forks, and nothing in the state folder. */
export function forget(home: Scratch): void {
  Deno.removeSync(home.join(STATE), { recursive: true });
}
