// Why a file is not clean, and what the user can do about it.
import { AGENTS } from "../agents/mod.ts";
import type { FolderSettings } from "../model/store.ts";
import { listed } from "../model/text.ts";
import { openSession } from "../read/read_session.ts";
import type { SecretFinder } from "../secrets/secret_finder.ts";
import { findWriter } from "../storage/find_writer.ts";
import { isInside, isSamePath, realPath } from "../storage/paths.ts";
import { stateFolder } from "../storage/user_folders.ts";
import type { Examination, MaskObstacle } from "./examine.ts";
import type { MaskedSession } from "./mask_session.ts";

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
export async function problemOf(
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
