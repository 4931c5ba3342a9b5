import { fileSource } from "../jsonl/byte_source.ts";
import { decodeLine } from "../jsonl/parse_record.ts";
import { scanLines } from "../jsonl/scan_lines.ts";
import { tagOf } from "../model/reference.ts";
import { readSession } from "../read/read_session.ts";
import { type LogEntry, readLog } from "../storage/edit_log.ts";
import { dirname, exists, extname, folderEntries, join } from "../storage/paths.ts";
import { listSnapshots, removeSnapshot, type Snapshot } from "../storage/snapshots.ts";
import { snapshotSession } from "./holdings.ts";
import { recall } from "./recall.ts";

const KEEP_MS = 30 * 24 * 60 * 60 * 1000;
const REFERENCE = /:(?<=(\d{6}):)\d+[a-z]{3}/g;

type ReferencesIn = (path: string) => ReadonlySet<string>;

/** Removes the snapshots that are over 30 days old, unless a session still recalls from them. It never throws. */
export async function pruneSnapshots(): Promise<void> {
  const scanned = new Map<string, Set<string>>();
  const referencesIn: ReferencesIn = (path) => scanned.get(path) ?? scanned.set(path, scan(path)).get(path)!;
  await unlessItFails(async () => {
    const log = readLog();
    for (const snapshot of listSnapshots()) {
      await unlessItFails(async () => {
        const age = Date.now() - Number(Deno.statSync(snapshot.snapshot_path).mtime);
        if (age > KEEP_MS && !await isRecalled(snapshot, log, referencesIn)) removeSnapshot(snapshot.id);
      });
    }
  });
}

/** The edit is done by now, and a snapshot that is in doubt had better stay. */
function unlessItFails(work: () => Promise<void>): Promise<void> {
  return work().catch(() => {});
}

async function isRecalled(snapshot: Snapshot, log: readonly LogEntry[], referencesIn: ReferencesIn): Promise<boolean> {
  const file = snapshotSession(snapshot);
  if (!file) return false;
  const tag = tagOf(file.id!);
  const uses = relativesOf(snapshot, log).flatMap((path) =>
    [...referencesIn(path)].filter((reference) => reference.startsWith(tag)).map((reference) => ({ path, reference }))
  );
  if (!uses.length) return false;
  const session = await readSession(file), use = uses.find(({ reference }) => recall(session, reference));
  return use !== undefined;
}

/** The session itself and whatever may be its fork: those lie beside it, or are in the log. */
function relativesOf({ path }: Snapshot, log: readonly LogEntry[]): string[] {
  const folder = dirname(path), beside = folderEntries(folder).map(({ name }) => join(folder, name));
  const logged = log.filter(({ event }) => event !== "keep").map((entry) => entry.path);
  return [...new Set([path, ...beside.filter((other) => extname(other) === extname(path)), ...logged])];
}

function scan(path: string): Set<string> {
  const references = new Set<string>();
  if (!exists(path) || !Deno.statSync(path).isFile) return references;
  scanLines(fileSource(path), (bytes) => {
    for (const [rest, tag] of decodeLine(bytes).matchAll(REFERENCE)) references.add(tag + rest);
  });
  return references;
}
