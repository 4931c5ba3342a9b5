import { AGENTS } from "../agents/mod.ts";
import { memorySource } from "../jsonl/byte_source.ts";
import type { FolderSettings } from "../model/store.ts";
import { listed } from "../model/text.ts";
import { openSession } from "../read/read_session.ts";
import { FILES_WORTH_A_THREAD, SecondThread } from "../second_thread.ts";
import type { SecretFinder } from "../secrets/secret_finder.ts";
import { findWriter } from "../storage/find_writer.ts";
import { isInside, isSamePath, realPath } from "../storage/paths.ts";
import { stateFolder } from "../storage/user_folders.ts";
import type { Watch } from "../storage/watch.ts";
import { CLEAN, CleanFiles, UNKNOWN } from "./clean_files.ts";
import { withContent } from "./content.ts";
import { type Examination, examine, type MaskObstacle } from "./examine.ts";
import type { MaskedSession } from "./mask_session.ts";
import { masksOf } from "./patches.ts";
import { refusalByCount, STRUCTURAL } from "./refusals.ts";
import type { TracedFile, TracedFiles, TraceOptions } from "./traced_files.ts";

/** A file that holds secrets, or may. */
export type FileRecord = {
  /** With any secret in it masked. */
  readonly path: string;
  /** Set if the file is a session, or pare's copy of one. */
  readonly agent: string | null;
  readonly session_id: string | null;
  /** `secret` is a position in the list of secrets, from 0. `indices` are those of the session's messages. */
  readonly found: readonly { readonly secret: number; readonly count: number; readonly indices: readonly number[] }[];
  /** The messages that lose their thinking, which the API would refuse after the change. */
  readonly thinking_removed: number;
  readonly masked: boolean;
  /** Why a secret may still be there, or come back. Null once the file is clean, or would be. */
  readonly problem: string | null;
};

export interface SecretSearch {
  /** `masked` says whether a file can be masked. */
  readonly records: ReadonlyMap<TracedFile, FileRecord>;
  /** By secret: why it must not be masked. */
  readonly refusals: ReadonlyMap<number, string>;
}

/** Finds the files that hold the secrets, among `traced` and the temporary files that those name. It changes nothing. */
export async function searchFiles(
  traced: TracedFiles,
  secrets: readonly string[],
  { signal, onProgress, settings = {} }: TraceOptions & Watch,
): Promise<SecretSearch> {
  const records = new Map<TracedFile, FileRecord>(), refusals = new Map<number, string>();
  const counts = secrets.map(() => 0), paths = traced.all.map(({ path }) => path);
  const verdicts = new Uint8Array(new SharedArrayBuffer(paths.length));
  const cleanFiles = new CleanFiles({ paths, secrets, temporary: traced.temporaryNames.kinds, verdicts });
  const worker = new URL("./clean_files_worker.ts", import.meta.url);
  using _helper = paths.length < FILES_WORTH_A_THREAD ? undefined : new SecondThread(worker, cleanFiles.job);
  const { finder } = cleanFiles, isInSomeName = finder.find(new TextEncoder().encode(paths.join("\n"))).length > 0;
  for (const [done, file] of traced.all.entries()) {
    signal?.throwIfAborted();
    onProgress?.(done, traced.all.length);
    const verdict = isInSomeName || file.failure ? UNKNOWN : cleanFiles.verdictOf(done);
    if (verdict === CLEAN) continue;
    let seen: Examination = { occurrences: [], patches: [] };
    const failure = file.failure ?? await withContent(file.path, async (content) => {
      if (verdict === UNKNOWN) seen = await examine(content, file, finder);
      if (content.kind !== "git") traced.addNamedIn(content.source);
    });
    const path = maskedPath(file.path, finder), named = path === file.path ? undefined : "its name holds the secret";
    if (!seen.occurrences.length && !failure && !named) continue;
    for (const secret of seen.masked?.structural ?? []) refusals.set(secret, STRUCTURAL);
    for (const { secret } of seen.occurrences) counts[secret]++;
    const problem = seen.occurrences.length ? await problemOf(file.path, seen, finder, settings) : undefined;
    records.set(file, recordOf(path, seen, failure ?? problem ?? named));
  }
  for (const [secret, count] of counts.entries()) {
    const refusal = refusalByCount(secrets[secret], count);
    if (refusal && !refusals.has(secret)) refusals.set(secret, refusal);
  }
  return { records, refusals };
}

function recordOf(path: string, { occurrences, patches, masked }: Examination, problem?: string): FileRecord {
  const bySecret = Map.groupBy(occurrences, ({ secret }) => secret);
  return {
    path,
    agent: masked?.session.agent.name ?? null,
    session_id: masked && !masked.structural.size ? masked.session.id : null,
    found: Array.from(bySecret, ([secret, { length }]) => ({
      secret,
      count: length,
      indices: masked?.indices.get(secret) ?? [],
    })),
    thinking_removed: masked?.thinkingRemoved ?? 0,
    masked: patches.length > 0,
    problem: problem ?? null,
  };
}

function maskedPath(path: string, finder: SecretFinder): string {
  const bytes = new TextEncoder().encode(path), found = finder.find(bytes);
  if (!found.length) return path;
  for (const { offset, after } of masksOf(memorySource(bytes), found)) bytes.set(after, offset);
  return new TextDecoder().decode(bytes);
}

// Why a file is not clean, and what the user can do about it.

const MOST_SESSIONS = 5;

const PROBLEMS: Record<MaskObstacle, string> = {
  database: "it is an agent's database, which pare never edits",
  freed: "deleted rows of this database still hold the secret. Close the agent, and run `sqlite3 FILE VACUUM` on it",
  git:
    "it is in a git store, which pare never edits. An agent's store of snapshots can be deleted, at the cost of its undo",
  binary: "it is not text",
  setting: "it is not a record of a conversation, and the agent may need it as it is",
  linked: "a link among the sessions leads to it, but it may be needed as it is. `--also` with its path masks it",
  piece: "it holds a long piece of the secret in what may be something else. Give that to redact as well",
  opaque: "it is inside an image, a document or encrypted data, which a mask would ruin. Remove the session",
};

/** Why the file at `path` will not be clean once its patches are applied, if it will not. */
async function problemOf(
  path: string,
  { obstacle, masked }: Examination,
  finder: SecretFinder,
  settings: FolderSettings,
): Promise<string | undefined> {
  if (obstacle === "database") return await databaseProblem(path, finder, settings);
  return obstacle ? PROBLEMS[obstacle] : masked && sessionProblem(masked);
}

/** What is still to do for a session after it has been masked. */
function sessionProblem({ session, thinkingLeft }: MaskedSession): string | undefined {
  if (isInside(session.path, realPath(stateFolder()))) return undefined;
  const sign = session.agent.client.signOfUse?.(session) ?? writerSign(session.path);
  // Such a client goes on sending the secret from its memory, and may write it again.
  if (sign) return `${sign}, and that still has the secret: close it, and run this again`;
  if (thinkingLeft) return "its later thinking no longer fits: resume a fork by `pare repair --drop-thinking`";
}

function writerSign(path: string): string | undefined {
  const pid = findWriter(path);
  return pid === undefined ? undefined : `process ${pid} has it open`;
}

/** Names the sessions in the database at `path`, or beside this journal of it, that hold a secret. */
async function databaseProblem(path: string, finder: SecretFinder, settings: FolderSettings): Promise<string> {
  const problem = PROBLEMS.database, database = path.replace(/-(?:wal|journal)$/, "");
  for (const agent of AGENTS) {
    if (!agent.store.database) continue;
    const ids: string[] = [];
    for (const found of await agent.store.locate(settings, true)) {
      if (found.id === undefined || !isSamePath(found.path, database)) continue;
      const source = await openSession({ ...found, agent }).catch(() => undefined);
      if (source && finder.findIn(source).length) ids.push(found.id);
    }
    if (!ids.length) continue;
    const sessions = `session${ids.length > 1 ? "s" : ""} ${listed(ids, MOST_SESSIONS)}`;
    return `${problem}. The secret is in ${sessions}. ${agent.store.database.removalHint(ids[0])}`;
  }
  return problem;
}
