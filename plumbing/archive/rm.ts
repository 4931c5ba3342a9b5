import { agentNamed } from "../agents/mod.ts";
import { PareError } from "../errors.ts";
import { AmbiguousSessionError } from "../find/find_session.ts";
import type { SessionFile } from "../model/session.ts";
import type { FolderSettings, LeftText } from "../model/store.ts";
import { readSession } from "../read/read_session.ts";
import { makeFinal } from "../storage/edit_log.ts";
import { exists, isSamePath, realPath, statOf } from "../storage/paths.ts";
import { lockState } from "../storage/state_folder.ts";
import { stateFolder } from "../storage/user_folders.ts";
import type { Watch } from "../storage/watch.ts";
import { AgentFolders } from "./agent_folders.ts";
import { type Adoption, catchUp } from "./catch_up.ts";
import { hasUniqueId, type Holder, isStored, storageKey } from "./holdings.ts";
import { checkRemovable, type Removable, type RemovedSession, removeSession } from "./remove_session.ts";
import { listArchive, listSnapshots, removeSnapshot, type Snapshot } from "./snapshots.ts";
import { survey } from "./survey.ts";
import { freeUnneeded } from "./sweep.ts";
import { recordSweep, sweepIfDue } from "./sweep_if_due.ts";

/** How sessions are removed. */
export interface RmOptions extends Watch {
  /** Check everything, and change nothing. */
  readonly dryRun?: boolean;
  /** Keep nothing: take no snapshot, and remove those that there are. */
  readonly purge?: boolean;
  /** Leave the sessions that cannot be removed now, and remove the others. */
  readonly skip?: boolean;
  /** Where the agents' folders are. */
  readonly settings?: FolderSettings;
}

/** pare's copy of an earlier session. */
export type PurgedSource = {
  readonly id: string;
  readonly session_id: string | null;
  readonly path: string;
  /** The agent no longer has the session. */
  readonly only_copy: boolean;
};

/** What `rm` did, or would do. */
export type RmRecord = {
  readonly removed: readonly RemovedSession[];
  /** With `skip`: for each session that was left, why. */
  readonly skipped: readonly string[];
  readonly purge: boolean;
  /** The ids of the snapshots and archived sources that a purge removed. */
  readonly purged: readonly string[];
  /** Those of them that are of other sessions, and were kept only for these. */
  readonly purged_sources: readonly PurgedSource[];
  /** The sessions that hold references which a purge has left without a source. */
  readonly lose_recall: readonly { readonly path: string; readonly session_id: string | null }[];
  /** What still has text of the purged sessions: the agents' databases, temporary files, and the targets of links. */
  readonly text_left: readonly LeftText[];
  readonly dry_run: boolean;
};

/**
 * Removes sessions with their side files, each after a snapshot for `rollback`. If one is open or lies in a database, it
 * throws and removes none.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { findSession } from "../../mod.ts";
 *
 * const path = `${Deno.makeTempDirSync()}/session.jsonl`;
 * Deno.copyFileSync("testdata/sample.jsonl", path);
 * const { removed } = await rm([await findSession(path)], { dryRun: true });
 * assert.equal(removed[0].size, Deno.statSync(path).size);
 * ```
 */
export async function rm(given: readonly SessionFile[], options: RmOptions = {}): Promise<RmRecord> {
  const { settings, dryRun = false, purge = false } = options, files = distinct(given);
  const onlyKept = purge ? files.filter((file) => !isStored(file)) : [];
  const { removables, skipped } = await checkAll(files.filter((file) => !onlyKept.includes(file)), options);
  // Their forks from an earlier pare must first get what they need. Without a purge, a dry run has no use for that.
  const caughtUp = dryRun && !purge ? undefined : await catchUp(options);
  const going = [...removables.map(({ file }) => file), ...onlyKept];
  const losses = purge ? await lossesOf(going, caughtUp!.adoptions, settings) : undefined;
  const filesLeft = purge ? await filesLeftBy(removables) : [];
  const removed = await removeAll(removables, options);
  if (caughtUp && !dryRun) recordSweep(caughtUp.searched, { onlySearched: true });
  if (!dryRun && !losses) await sweepIfDue({ settings, tookSnapshot: true });
  if (!dryRun && losses && exists(stateFolder())) await removeKept(losses, settings);
  const { own = [], others = [], holders = [] } = losses ?? {};
  return {
    removed,
    skipped,
    purge,
    purged: [...own, ...others].map(({ id }) => id),
    purged_sources: others.map(({ id, session_id = null, path }) => ({
      id,
      session_id,
      path,
      only_copy: !exists(path),
    })),
    lose_recall: holders.map(({ path, id }) => ({ path, session_id: id ?? null })),
    text_left: purge ? [...going.flatMap((file) => file.agent.store.leftInDatabases?.(file) ?? []), ...filesLeft] : [],
    dry_run: dryRun,
  };
}

async function checkAll(
  files: readonly SessionFile[],
  options: RmOptions,
): Promise<{ removables: Removable[]; skipped: string[] }> {
  const removables: Removable[] = [], skipped: string[] = [], passed: SessionFile[] = [];
  for (const file of files) {
    try {
      removables.push(await checkRemovable(file, files));
      passed.push(file);
    } catch (error) {
      if (!options.skip || !(error instanceof PareError)) throw error;
      skipped.push(error.message);
    }
  }
  if (!skipped.length) return { removables, skipped };
  // One that stays may be read from the files of another.
  const again = await checkAll(passed, options);
  return { removables: again.removables, skipped: [...skipped, ...again.skipped] };
}

/** If one cannot be removed after all, the error names those that are gone by then. */
async function removeAll(removables: readonly Removable[], options: RmOptions): Promise<RemovedSession[]> {
  const removed: RemovedSession[] = [], batch = crypto.randomUUID().slice(0, 8);
  try {
    for (const removable of removables) removed.push(await removeSession(removable, { ...options, batch }));
  } catch (error) {
    if (!(error instanceof PareError) || !removed.length) throw error;
    const gone = `Removed before that: ${removed.map(({ session_id }) => session_id).join(", ")}.`;
    throw new PareError(error.code, error.message, options.purge ? gone : `${gone} \`pare undo\` restores them.`);
  }
  return removed;
}

/** Neither is the session's alone: a fork may name the same output, and a link may lead to someone's backup. */
async function filesLeftBy(removables: readonly Removable[]): Promise<LeftText[]> {
  const left: LeftText[] = [];
  for (const { file, others } of removables) {
    for (const link of [file.path, ...others].filter((path) => statOf(path)?.isSymlink)) {
      left.push({ path: realPath(link), hint: "Only the link to it is removed. Delete it yourself." });
    }
    const { stepFiles, traces } = file.agent.store, temporary = traces?.({}).temporary;
    const session = temporary && await readSession(file).catch(() => undefined);
    for (const { path } of (session && stepFiles?.(session)) ?? []) {
      if (!temporary?.name.test(path.replaceAll("\\", "/")) || !exists(path)) continue;
      left.push({ path, hint: "It is a temporary file with a command's whole output. Delete it yourself." });
    }
  }
  return left;
}

/** What goes with a purge. */
interface Losses {
  /** The snapshots of the sessions themselves, and those that were kept only for them. */
  readonly own: readonly Snapshot[];
  readonly others: readonly Snapshot[];
  /** The sessions that lose recall. */
  readonly holders: readonly Holder[];
}

async function lossesOf(
  going: readonly SessionFile[],
  adoptions: readonly Adoption[],
  settings: FolderSettings | undefined,
): Promise<Losses> {
  const folders = await AgentFolders.read(settings), before = survey(folders, { adoptions });
  const own = before.snapshots.filter((snapshot) => going.some((file) => isOf(snapshot, file)));
  const after = survey(folders, { adoptions, going, purged: own });
  const others = after.snapshots.filter(({ id }) => before.kept.has(id) && !after.kept.has(id));
  const goes = (holder: Holder): boolean => going.some((file) => file.path === holder.path);
  const unadopted = adoptions.filter(({ unkept }) => unkept.some(goes)).map(({ holder }) => holder);
  const holders = [...own.flatMap(({ id }) => before.kept.get(id) ?? []), ...unadopted];
  return { own, others, holders: distinct(holders.filter((holder) => !goes(holder))) };
}

function isOf({ agent, session_id, path }: Snapshot, file: SessionFile): boolean {
  if (agent !== file.agent.name || session_id !== file.id) return false;
  return isSamePath(path, file.path) || (hasUniqueId(file) && !exists(path));
}

async function removeKept({ own, others }: Losses, settings: FolderSettings | undefined): Promise<void> {
  {
    using _lock = await lockState();
    for (const { id } of own) removeSnapshot(id);
  }
  // An `undo` that followed would otherwise take back some earlier edit.
  await makeFinal(() => true);
  await freeUnneeded(settings, ({ id }) => others.some((other) => other.id === id));
}

function distinct<File extends Holder>(files: readonly File[]): File[] {
  return [...new Map(files.map((file) => [storageKey(file), file])).values()];
}

/** The session with this id, or part of one, that only pare still has. It can only be purged. */
export function findKeptSession(query: string): SessionFile | undefined {
  const files = [...listSnapshots(), ...listArchive()].flatMap(({ agent: name, session_id: id, path }) => {
    const agent = agentNamed(name);
    return agent && (path === query || id?.toLowerCase().includes(query.toLowerCase())) ? { agent, path, id } : [];
  });
  const matches = [...new Map(files.map((file) => [`${file.agent.name} ${file.id}`, file])).values()];
  if (matches.length > 1) throw new AmbiguousSessionError(query, matches);
  if (matches.length && isStored(matches[0])) {
    throw new PareError("usage", `${matches[0].id} is outside the agents' folders`, `Name it: ${matches[0].path}`);
  }
  return matches[0];
}
