// The file `swept`. Its time is that of the last sweep, and it holds the time up to which changed sessions were searched
// for references. Losing it costs only a longer search.
import { removeQuietly } from "./atomic_file.ts";
import { join, statOf } from "./paths.ts";
import { stateFolder } from "./user_folders.ts";

function markPath(): string {
  return join(stateFolder(), "swept");
}

/** In milliseconds. */
export function lastSweepTime(): number | undefined {
  return statOf(markPath())?.mtime?.getTime();
}

/** In milliseconds, and 0 if no session has been searched. */
export function searchedUntil(): number {
  try {
    const time = Date.parse(Deno.readTextFileSync(markPath()));
    return time <= Date.now() ? time : 0;
  } catch {
    return 0;
  }
}

export function recordSweep(searched = 0): void {
  try {
    Deno.writeTextFileSync(markPath(), new Date(searched).toISOString(), { mode: 0o600 });
  } catch { /* a full disk must not stop what would free some of it */ }
}

/** Records a search that was no sweep, and so does not put the next one off. */
export function recordSearch(searched: number): void {
  const last = new Date(lastSweepTime() ?? Date.now());
  recordSweep(searched);
  try {
    Deno.utimeSync(markPath(), last, last);
  } catch { /* there is no state folder */ }
}

export function forgetSweeps(): void {
  removeQuietly(markPath());
}
