import { fileError, PareError } from "../errors.ts";
import { fileSource, statFile } from "../jsonl/byte_source.ts";
import type { SessionFile } from "../model/session.ts";
import { AtomicFile, removeQuietly } from "../storage/atomic_file.ts";
import { appendToEditLog, readEditLog, withdrawEntry } from "../storage/edit_log.ts";
import { findWriter } from "../storage/find_writer.ts";
import type { Needs } from "../storage/needs.ts";
import { exists, modeOf } from "../storage/paths.ts";
import {
  addSideSnapshot,
  newSnapshotId,
  removeSnapshot,
  type Snapshot,
  type Subject,
  takeSnapshot,
} from "./snapshots.ts";
import { lockState } from "../storage/state_folder.ts";
import { changedError, isUnchanged, strandedCopies, swapFile } from "../storage/swap_file.ts";
import type { Watch } from "../storage/watch.ts";
import { syncSources } from "./sync_sources.ts";

/** A file that is to be replaced. */
export interface Target {
  readonly path: string;
  /** What it was like when it was read. */
  readonly seen: Deno.FileInfo;
  /** The session in it, whose agent may forbid replacing it. */
  readonly session?: Pick<SessionFile, "agent" | "id">;
  /** Side files that the new file has no use for. They move into the snapshot. */
  readonly obsolete?: readonly string[];
  /** The new file gets the old one's time, and so its place in every list. */
  readonly keepsTime?: boolean;
  /** Asked once the new file is written and the state folder is locked. */
  readonly records?: () => Records | Promise<Records>;
}

/** What the snapshot says about the old file beyond its path and id, and what the log says that the new one needs. */
export interface Records {
  readonly subject: Partial<Subject>;
  readonly needs?: Needs;
  /** Takes back what was archived for the new file, if that does not get its place. */
  readonly discard?: () => void;
}

type Cause = { readonly event: "edit" } | { readonly event: "rollback"; readonly restored: string };

/** Throws unless the file can be replaced now. It writes nothing. */
export function checkReplaceable(target: Target): void {
  checkIdle(target);
  // Snapshots must not mix with those of a newer format.
  readEditLog();
}

function checkIdle({ path, seen, session }: Target): void {
  const refuse = (cause: string): PareError =>
    new PareError(
      "in-place-refused",
      `cannot replace ${path}: ${cause}`,
      "Leave out --in-place to write a fork. (A rollback takes --to PATH.)",
    );
  if (session?.agent.store.database?.holds(path)) throw refuse(`pare never writes ${session.agent.label}'s database`);
  const cause = session?.agent.client.refusesInPlace?.({ path, id: session.id ?? "" });
  if (cause) throw refuse(cause);
  if (!isUnchanged(path, seen)) throw changedError(path);
  const writer = findWriter(Deno.realPathSync(path));
  if (writer !== undefined) throw refuse(`process ${writer} has it open for writing`);
}

/**
 * Replaces a file by what `fill` writes, after a snapshot and an entry in the log. Wherever this stops, the path has the
 * old file or the new one, whole. It refuses a file that has changed or is being written. A symbolic link stays one.
 */
export async function replaceFile(
  target: Target,
  cause: Cause,
  fill: (file: AtomicFile) => Promise<void>,
  watch: Watch = {},
): Promise<Snapshot> {
  const { path, seen, session } = target, about = { path, agent: session?.agent.name, session_id: session?.id };
  using file = new AtomicFile(Deno.realPathSync(path), modeOf(seen));
  file.giveTo(seen);
  await fill(file);
  file.sync();
  if (target.keepsTime) file.takeTimeOf(seen);
  using _lock = await lockState();
  if (!isUnchanged(path, seen)) throw changedError(path);
  const id = newSnapshotId(), { subject, needs, discard } = await target.records?.() ?? {};
  const obsolete = target.obsolete?.filter(exists) ?? [];
  let snapshot: Snapshot;
  try {
    snapshot = await takeSnapshot(id, fileSource(path, seen), { ...about, mode: modeOf(seen), ...subject }, watch);
    for (const side of obsolete) {
      await addSideSnapshot(snapshot.id, fileSource(side), { path: side, mode: modeOf(statFile(side)) });
    }
    if (session?.id) syncSources(session.id);
    watch.signal?.throwIfAborted();
    checkIdle(target);
    refuseStranded(file.path);
    appendToEditLog({ ...cause, ...about, snapshot: snapshot.id, size: file.size, needs });
    await swapFile(file, seen);
  } catch (error) {
    // It is the only copy if the old file could not be put back.
    if (!file.replaced || statFile(path).ino === seen.ino) {
      withdrawEntry(id);
      removeSnapshot(id);
      discard?.();
    }
    throw fileError("replace", path, error);
  }
  for (const side of obsolete) removeQuietly(side);
  return snapshot;
}

/** Only a person can tell where such lines belong by now. */
function refuseStranded(path: string): void {
  const [copy] = strandedCopies(path);
  if (copy === undefined) return;
  throw new PareError(
    "stranded-lines",
    `${copy} ends in lines that were written while an earlier edit of ${path} was killed`,
    "Move that file back to keep them, or delete it. Then try again.",
  );
}
