import { fileError, PareError } from "../errors.ts";
import { entryOf } from "../find/ls_sessions.ts";
import { statFile } from "../jsonl/byte_source.ts";
import type { SessionFile } from "../model/session.ts";
import { databaseAt } from "../model/store.ts";
import { openSession, readSession } from "../read/read_session.ts";
import { appendToEditLog, readEditLog } from "../storage/edit_log.ts";
import { findWriter } from "../storage/find_writer.ts";
import { exists, filesUnder, isSamePath, statOf } from "../storage/paths.ts";
import { lockState } from "../storage/state_folder.ts";
import { checkUnchanged } from "../storage/swap_file.ts";
import type { Watch } from "../storage/watch.ts";
import { loggedHolder, needsOf } from "./holdings.ts";
import { withSnapshot } from "./with_snapshot.ts";

/** A session that may be removed, as it was found. */
export interface Removable {
  readonly file: SessionFile & { readonly id: string; readonly cwd?: string };
  readonly title: string;
  readonly seen: Deno.FileInfo;
  /** Its other files and folders. */
  readonly others: readonly string[];
}

/** What removing one session did, or would do. */
export type RemovedSession = {
  readonly path: string;
  readonly session_id: string;
  readonly agent: string;
  readonly title: string;
  /** Of the session and its side files. */
  readonly size: number;
  readonly side_files: readonly string[];
  /** For `rollback`. Null in a dry run and after a purge. */
  readonly snapshot: string | null;
};

export interface RemovalOptions extends Watch {
  readonly dryRun?: boolean;
  /** Take no snapshot. */
  readonly purge?: boolean;
  readonly supersededBy?: string;
  /** The same for all that one command removes. */
  readonly batch?: string;
}

/** Throws unless the session can be removed now, along with `alsoGoing`. It writes nothing. */
export async function checkRemovable(found: SessionFile, alsoGoing: readonly SessionFile[]): Promise<Removable> {
  const { agent, path } = found, seen = statFile(path);
  // A session that is too damaged to list can still be removed.
  const entry = await entryOf(found).catch(() => undefined);
  const file = { ...found, id: entry?.session_id ?? found.id ?? "", cwd: entry?.cwd ?? undefined };
  const database = databaseAt(file);
  if (database) {
    throw refusal(file, `it is in ${agent.label}'s database, which pare never writes`, database.removalHint(file.id));
  }
  const own = agent.store.ownFiles?.(file) ?? [path];
  checkClosed(file);
  const dependants = (await agent.store.dependants?.(file) ?? []).filter((id) =>
    !alsoGoing.some((one) => one.id === id)
  );
  if (dependants.length) {
    const cause = `${agent.label} reads the start of ${dependants.join(", ")} from its file`;
    throw refusal(file, cause, "Remove them together, or trim those first: a trimmed fork stands by itself.");
  }
  return { file, title: entry?.title ?? "", seen, others: own.filter((other) => other !== path && exists(other)) };
}

function checkClosed(file: Removable["file"]): void {
  const { agent: { client }, path, id } = file, hint = "Close it, and try again.", enclosing = client.enclosing();
  const sign = client.signOfUse?.(file);
  if (sign) throw refusal(file, sign, hint);
  if (enclosing !== undefined && (enclosing === id || isSamePath(enclosing, path))) {
    throw refusal(file, "it is open: this command runs inside it", hint);
  }
  const writer = findWriter(Deno.realPathSync(path));
  if (writer !== undefined) throw refusal(file, `process ${writer} has it open for writing`, hint);
}

function refusal({ id, path }: SessionFile, cause: string, hint?: string): PareError {
  return new PareError("rm-refused", `cannot remove ${id || path}: ${cause}`, hint);
}

/** Removes a session and its side files after a snapshot of them all. Wherever this stops, one of the two is whole. */
export async function removeSession(removable: Removable, options: RemovalOptions): Promise<RemovedSession> {
  const { file, title, seen, others } = removable, { agent, path, id } = file;
  const sides = others.flatMap(regularFilesAt).filter((side) => side !== path);
  const size = sides.reduce((sum, side) => sum + (statOf(side)?.size ?? 0), seen.size);
  const removal = { path, session_id: id, agent: agent.name, title, size, side_files: sides, snapshot: null };
  if (options.dryRun) return removal;
  if (options.purge) {
    removeTranscript(removable);
    others.forEach(removeFile);
    return removal;
  }
  using _lock = await lockState();
  const about = { path, agent: agent.name, session_id: id };
  const facts = {
    needs: needsOf(file),
    partial: await isPartial(file) || undefined,
    superseded_by: options.supersededBy,
  };
  const snapshot = await withSnapshot({ ...about, ...facts, seen, sides }, options, (snapshot) => {
    appendToEditLog({ event: "remove", ...about, snapshot, batch: options.batch });
    removeTranscript(removable);
  });
  const spared = sides.length ? await namedByForks(file) : new Set();
  for (const other of others) {
    const files = regularFilesAt(other);
    if (files.some((side) => spared.has(side))) files.filter((side) => !spared.has(side)).forEach(removeFile);
    else removeFile(other);
  }
  return { ...removal, snapshot };
}

/** The oversized outputs that the steps of a session's forks name, and read where the source had them. */
async function namedByForks({ id }: SessionFile): Promise<Set<string>> {
  const lineage = new Set([id]), named = new Set<string>();
  for (const entry of readEditLog()) {
    const fork = entry.event === "fork" && lineage.has(entry.session_id) ? loggedHolder(entry) : undefined;
    if (!fork) continue;
    lineage.add(fork.id);
    const session = await readSession(fork, { liveOnly: true }).catch(() => undefined);
    for (const { path } of session?.agent.store.stepFiles?.(session) ?? []) named.add(path);
  }
  return named;
}

function regularFilesAt(path: string): string[] {
  const paths = statOf(path)?.isDirectory ? filesUnder(path).map((file) => `${path}/${file}`) : [path];
  return paths.filter((file) => statOf(file)?.isFile);
}

/** Whether the session's lines are not all in its file as they are. One that cannot be read serves no reference either. */
async function isPartial(file: SessionFile): Promise<boolean> {
  const source = await openSession(file).catch(() => undefined);
  return source?.info === undefined;
}

/** Checks once more, and removes the file by which the agent knows the session. */
function removeTranscript({ file, seen }: Removable): void {
  checkClosed(file);
  checkUnchanged(file.path, seen);
  removeFile(file.path);
}

function removeFile(path: string): void {
  try {
    Deno.removeSync(path, { recursive: true });
  } catch (error) {
    if (exists(path)) throw fileError("remove", path, error);
  }
}
