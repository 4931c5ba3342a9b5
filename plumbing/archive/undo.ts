import { PareError } from "../errors.ts";
import { hasWorkAfter } from "../find/lineages.ts";
import { entryOf } from "../find/ls_sessions.ts";
import { databaseAt, type FolderSettings } from "../model/store.ts";
import { type EditLogEntry, makeFinal, readEditLog } from "../storage/edit_log.ts";
import { exists } from "../storage/paths.ts";
import type { Watch } from "../storage/watch.ts";
import { AgentFolders } from "./agent_folders.ts";
import { type Holder, isStored, loggedHolder, loggedSource } from "./holdings.ts";
import { checkRemovable } from "./remove_session.ts";
import { rm } from "./rm.ts";
import { rollback } from "./rollback.ts";
import { findSnapshot } from "./snapshots.ts";

/** Which edit to take back, and how. */
export interface UndoOptions extends Watch {
  /** Say what would be taken back, and change nothing. */
  readonly dryRun?: boolean;
  /** Go ahead in spite of `risks`. With an edit's `time`, only if that is still the last one. */
  readonly force?: boolean | string;
  /** Where the agents' folders are. */
  readonly settings?: FolderSettings;
}

/** A session that `undo` removes or restores. */
export type UndoneSession = {
  readonly path: string;
  readonly session_id: string | null;
  readonly action: "removed" | "restored";
  /** The snapshot of what was there until now, for `rollback`. */
  readonly snapshot: string | null;
};

/** What `undo` did, or would do. */
export type UndoRecord = {
  readonly undone: "fork" | "handoff" | "edit" | "removal" | "rollback";
  /** When that was done, RFC 3339. */
  readonly time: string;
  readonly sessions: readonly UndoneSession[];
  /** For a fork or a hand-off: the session that it was made from. */
  readonly source_session_id: string | null;
  /** What would go that the edit did not make, as sentences. */
  readonly risks: readonly string[];
  readonly dry_run: boolean;
};

/** How to take one entry of the log back. */
interface Reversal {
  readonly session: Omit<UndoneSession, "snapshot">;
  readonly risk?: string;
  /** Gives the id of the snapshot of what it removes or replaces. */
  readonly run: () => Promise<string | null>;
}

/**
 * Takes back pare's last edit that is not undone yet: a fork, a hand-off, an edit in place, a rollback or a removal. It
 * throws if work has been done since that would go with it, unless `force` says otherwise.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { findSession, rm } from "../../mod.ts";
 *
 * const path = `${Deno.makeTempDirSync()}/session.jsonl`;
 * Deno.copyFileSync("testdata/sample.jsonl", path);
 * await rm([await findSession(path)]);
 * assert.equal((await undo()).sessions[0].action, "restored");
 * ```
 */
export async function undo(options: UndoOptions = {}): Promise<UndoRecord> {
  const { dryRun = false, force } = options, entries = lastEdit(), last = entries.at(-1)!;
  const folders = await AgentFolders.read(options.settings), reversals: Reversal[] = [];
  for (const entry of entries) reversals.push(await reversalOf(entry, folders, options));
  const risks = reversals.flatMap(({ risk }) => risk ?? []);
  if (risks.length && !dryRun && force !== true && force !== last.time) {
    throw new PareError("later-work", `nothing was undone: ${risks[0]}`, "Pass --yes to go ahead.");
  }
  const sessions: UndoneSession[] = [];
  for (const [at, { session, run }] of reversals.entries()) {
    const began = new Date().toISOString();
    sessions.push({ ...session, snapshot: dryRun ? null : await run() });
    // What the undoing itself has logged is no edit to take back.
    if (!dryRun) {
      await makeFinal((entry) => isSame(entry, entries[at]) || (entry.path === session.path && entry.time >= began));
    }
  }
  const source_session_id = last.event === "fork" ? last.session_id ?? null : null;
  return { undone: kindOf(last), time: last.time, sessions, source_session_id, risks, dry_run: dryRun };
}

/** Its entry, or one for each session that it removed. */
function lastEdit(): EditLogEntry[] {
  const edits = readEditLog().filter(({ event, final }) => event !== "keep" && !final), last = edits.at(-1);
  if (!last) throw new PareError("nothing-to-undo", "there is no edit to undo");
  if (last.event !== "remove" || last.batch === undefined) return [last];
  return edits.filter((entry) => entry.event === "remove" && entry.batch === last.batch);
}

function kindOf(entry: EditLogEntry): UndoRecord["undone"] {
  if (entry.event === "fork") return entry.fork_agent ? "handoff" : "fork";
  if (entry.event === "remove") return "removal";
  return entry.event === "rollback" ? "rollback" : "edit";
}

async function reversalOf(entry: EditLogEntry, folders: AgentFolders, options: UndoOptions): Promise<Reversal> {
  const logged = loggedHolder(entry), found = logged && entry.event !== "remove" ? folders.find(logged) : undefined;
  const path = found?.path ?? entry.path, session_id = logged?.id ?? null;
  if (!("snapshot" in entry)) {
    if (!found || !isStored(found)) return await giveUp(entry, `its fork ${session_id ?? path} is gone`, options);
    const risk = await laterWork(found, entry) ?? lostSource(entry, folders);
    const importer = databaseAt(found)?.importer, stored = { path, id: found.id! };
    if (!importer) await checkRemovable(found, []);
    const run = importer
      ? () => importer.remove(stored).then(() => null)
      : async () => (await rm([found], { ...options, dryRun: false })).removed[0].snapshot;
    return { session: { path, session_id, action: "removed" }, risk, run };
  }
  const packed = findSnapshot(entry.snapshot)?.snapshot_path;
  if (!packed) return await giveUp(entry, `the snapshot of ${path} is gone`, options);
  const isBack = entry.event === "remove" && exists(path);
  const risk = isBack ? `${path} has been written again since it was removed` : found && await laterWork(found, entry);
  const run = async (): Promise<string | null> => (await rollback(packed, { ...options, to: path })).snapshot;
  return { session: { path, session_id, action: "restored" }, risk, run };
}

async function laterWork(file: Holder, entry: EditLogEntry): Promise<string | undefined> {
  const end = { time: Date.parse(entry.time), size: "size" in entry ? entry.size : undefined };
  const now = await entryOf(file).catch(() => undefined);
  if (!exists(file.path) || (now && !hasWorkAfter(now, end))) return undefined;
  const fate = databaseAt(file) ? "that would be lost" : "that would be only in a snapshot, for 30 days";
  return `${file.id ?? file.path} has had more work since, and ${fate}`;
}

function lostSource(entry: EditLogEntry, folders: AgentFolders): string | undefined {
  const logged = loggedSource(entry);
  if (!logged) return undefined;
  const source = folders.find(logged);
  return source && isStored(source) ? undefined : `the session that it was made from, ${entry.session_id}, is gone`;
}

/** The edit before it is not taken back in its place unasked. */
async function giveUp(entry: EditLogEntry, cause: string, { dryRun }: UndoOptions): Promise<never> {
  if (!dryRun) await makeFinal((other) => isSame(other, entry));
  const hint = dryRun ? undefined : "Another `pare undo` goes on to the edit before it.";
  throw new PareError("cannot-undo", `the last edit cannot be undone: ${cause}`, hint);
}

/** A sweep may have changed the path of a session that has moved. */
function isSame(a: EditLogEntry, b: EditLogEntry): boolean {
  return a.time === b.time && a.event === b.event && loggedHolder(a)?.id === loggedHolder(b)?.id;
}
