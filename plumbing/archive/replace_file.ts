import { fileError, PareError, wherePossible } from "../errors.ts";
import { statFile } from "../jsonl/byte_source.ts";
import type { SessionFile } from "../model/session.ts";
import { AtomicFile, removeQuietly } from "../storage/atomic_file.ts";
import { appendToEditLog, type EditLogEvent, type Needs, readEditLog } from "../storage/edit_log.ts";
import { findWriter } from "../storage/find_writer.ts";
import { exists, modeOf } from "../storage/paths.ts";
import { lockState } from "../storage/state_folder.ts";
import { checkUnchanged, strandedCopies, swapFile } from "../storage/swap_file.ts";
import type { Watch } from "../storage/watch.ts";
import { withSnapshot } from "./with_snapshot.ts";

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
}

/** What the old file needs, for its snapshot, and what the new one does, for the log. */
export interface Records {
  readonly oldNeeds?: Needs;
  readonly needs?: Needs;
  /** A further entry for the log, once the new file has its place. */
  readonly afterwards?: EditLogEvent;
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
  checkUnchanged(path, seen);
  const writer = findWriter(Deno.realPathSync(path));
  if (writer !== undefined) throw refuse(`process ${writer} has it open for writing`);
}

/**
 * Replaces a file by what `fill` writes, after a snapshot and an entry in the log, and returns the snapshot's id. Wherever
 * this stops, the path has the old file or the new one, whole. It refuses a file that has changed or is being written. A
 * symbolic link stays one. `records` is asked once the new file is written and the state folder is locked.
 */
export async function replaceFile(
  target: Target,
  cause: Cause,
  fill: (file: AtomicFile) => Promise<void>,
  records: () => Records | Promise<Records>,
  watch: Watch,
): Promise<string> {
  const { path, seen, session } = target, about = { path, agent: session?.agent.name, session_id: session?.id };
  using file = new AtomicFile(Deno.realPathSync(path), modeOf(seen));
  file.giveTo(seen);
  await fill(file);
  file.sync();
  if (target.keepsTime) file.takeTimeOf(seen);
  using _lock = await lockState();
  checkUnchanged(path, seen);
  const { oldNeeds, needs, afterwards, discard } = await records();
  const sides = target.obsolete?.filter(exists) ?? [];
  const swap = async (snapshot: string): Promise<void> => {
    checkIdle(target);
    refuseStranded(file.path);
    appendToEditLog({ ...cause, ...about, snapshot, size: file.size, needs });
    await swapFile(file, seen);
    if (afterwards) wherePossible(() => appendToEditLog(afterwards));
    for (const side of sides) removeQuietly(side);
  };
  // The snapshot is the only copy if the old file could not be put back.
  const isSwapped = (): boolean => file.replaced && statFile(path).ino !== seen.ino;
  try {
    return await withSnapshot({ ...about, needs: oldNeeds, seen, sides }, watch, swap, isSwapped);
  } catch (error) {
    if (!isSwapped()) discard?.();
    throw fileError("replace", path, error);
  }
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
