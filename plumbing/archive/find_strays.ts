import { PareError } from "../errors.ts";
import type { SessionFile } from "../model/session.ts";
import { databaseStamp } from "../model/store.ts";
import { openSession } from "../read/read_session.ts";
import { loggedHolder, storageKey } from "../recall/holdings.ts";
import { type References, referencesIn } from "../recall/references_in.ts";
import type { EditLogEntry } from "../storage/edit_log.ts";
import { exists, statOf } from "../storage/paths.ts";
import type { Watch } from "../storage/snapshots.ts";
import type { HolderNeeds } from "./survey.ts";

/** A session that holds references, and that the log does not say the needs of. */
export interface Stray {
  readonly file: SessionFile;
  readonly references: References;
}

export interface StraySearch extends Watch {
  /** Sessions that have not changed since this time, in milliseconds, are passed over. */
  readonly since: number;
  /** The search stops after about this many bytes, unless it has come within a day of the present. */
  readonly mostBytes?: number;
}

export interface Strays {
  readonly strays: readonly Stray[];
  /** Every session that last changed before this time has been searched. */
  readonly until: number;
  readonly isComplete: boolean;
}

const DAY_MS = 24 * 60 * 60 * 1000;
/** Adopting a session takes about as long as searching this much. */
const ADOPTION_BYTES = 64 * 2 ** 20;
/** File systems round their times. */
const ROUNDING_MS = 2000;

/** Searches the sessions in the agents' folders, and those elsewhere that the log names, from the longest unchanged. */
export async function findStrays(
  located: readonly SessionFile[],
  log: readonly EditLogEntry[],
  known: readonly HolderNeeds[],
  { since, mostBytes = Infinity, signal, onProgress }: StraySearch,
): Promise<Strays> {
  const began = Date.now(), strays: Stray[] = [];
  const files = new Map([...loggedFiles(log), ...located].map((file) => [storageKey(file), file]));
  for (const { holder } of known) files.delete(storageKey(holder));
  const changed = [...files.values()].flatMap(withChangeTime).filter(({ time }) => time >= since - ROUNDING_MS);
  changed.sort((a, b) => a.time - b.time);
  let bytes = 0;
  for (const [done, { file, time }] of changed.entries()) {
    const mayStop = time > since && time < began - DAY_MS;
    if (bytes > mostBytes && mayStop) return { strays, until: time, isComplete: false };
    signal?.throwIfAborted();
    onProgress?.(done, changed.length);
    try {
      const source = await openSession(file), references = referencesIn(source);
      bytes += source.size + (references.size ? ADOPTION_BYTES : 0);
      if (references.size) strays.push({ file, references });
    } catch (error) {
      // No agent can resume what cannot be read.
      if (!(error instanceof PareError)) throw error;
    }
  }
  return { strays, until: began, isComplete: true };
}

/** An earlier pare logged forks and edits without their needs. */
function loggedFiles(log: readonly EditLogEntry[]): SessionFile[] {
  return log.flatMap((entry) => {
    const file = loggedHolder(entry);
    if (!file || entry.needs || !exists(file.path)) return [];
    return { ...file, id: file.id ?? file.agent.store.identify(file.path).id };
  });
}

/** A file that was moved or copied here may keep its old time of modification, but not that of its last change. */
function withChangeTime(file: SessionFile): { file: SessionFile; time: number } | [] {
  try {
    const info = statOf(file.path), stamp = databaseStamp(file);
    return info ? { file, time: stamp?.modified ?? Math.max(Number(info.mtime), Number(info.ctime)) } : [];
  } catch {
    return [];
  }
}
