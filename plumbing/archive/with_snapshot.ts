import { wherePossible } from "../errors.ts";
import { fileSource, statFile } from "../jsonl/byte_source.ts";
import { tagOf } from "../model/reference.ts";
import { syncQuietly } from "../storage/atomic_file.ts";
import { readEditLog, rewriteEditLog } from "../storage/edit_log.ts";
import { dirname, filesUnder, join, modeOf } from "../storage/paths.ts";
import type { Watch } from "../storage/watch.ts";
import { listArchive, pathsOf, removeSnapshot, type Subject, takeSnapshot } from "./snapshots.ts";
import { tagFilesOf } from "./tags.ts";

/** A file that is about to be replaced or removed. */
interface Going extends Omit<Subject, "mode"> {
  readonly seen: Deno.FileInfo;
  /** The files that go with it. */
  readonly sides: readonly string[];
}

/**
 * Takes a snapshot, has `change` log its id and do what it can undo, and returns the id. A failure takes the snapshot and
 * that entry back, unless the change `isMade` all the same. The state folder must be locked.
 */
export async function withSnapshot(
  { seen, sides, ...subject }: Going,
  watch: Watch,
  change: (id: string) => void | Promise<void>,
  isMade?: () => boolean,
): Promise<string> {
  const time = new Date().toISOString().replace(/[-:]|\..*/g, "").replace("T", "-");
  const id = `${time}-${crypto.randomUUID().slice(0, 6)}`;
  try {
    const files = sides.map((path) => ({ path, mode: modeOf(statFile(path)), snapshot_path: path }));
    await takeSnapshot(id, fileSource(subject.path, seen), { ...subject, mode: modeOf(seen) }, files, watch);
    if (subject.session_id) syncSources(subject.session_id);
    watch.signal?.throwIfAborted();
    await change(id);
    return id;
  } catch (error) {
    if (!isMade?.()) withdraw(id);
    throw error;
  }
}

/** Puts the archive's loose copies of a session on the disk. A fork does not wait for that: the agent has its source. */
function syncSources(sessionId: string): void {
  for (const { id, loose, session_id } of listArchive(tagOf(sessionId))) {
    if (!loose || session_id !== sessionId) continue;
    const folder = pathsOf(id).loose;
    const files = [...filesUnder(folder).map((file) => join(folder, file)), ...tagFilesOf(id)];
    for (const path of new Set([...files, ...files.map((file) => dirname(file)), dirname(folder)])) syncQuietly(path);
  }
}

function withdraw(id: string): void {
  wherePossible(() => {
    const log = readEditLog(), others = log.filter((entry) => !("snapshot" in entry && entry.snapshot === id));
    if (others.length < log.length) rewriteEditLog(others);
  });
  removeSnapshot(id);
}
