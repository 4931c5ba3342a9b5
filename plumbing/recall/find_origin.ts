import { namesBeside, SourceFinder } from "../archive/find_sources.ts";
import { sourceIn } from "../archive/holdings.ts";
import { isArchived, snapshotsOfSession } from "../archive/snapshots.ts";
import { PareError } from "../errors.ts";
import type { FindOptions } from "../find/find_session.ts";
import { entryOf } from "../find/ls_sessions.ts";
import type { Session, SessionFile } from "../model/session.ts";
import { sessionFileAt } from "../read/read_session.ts";
import { basename, dirname, extname } from "../storage/paths.ts";

/**
 * The session that `fork` was made from: beside it, in the agents' folders or where the edit log saw it. For a session
 * that is no fork, its state before the latest edit in place. Throws a `PareError` if there is neither.
 */
export async function findOrigin(fork: Session, options: FindOptions = {}): Promise<SessionFile> {
  const { origin } = fork.about, id = origin ?? fork.id, hint = "Name the other session: pare diff FORK OTHER";
  const names = origin === undefined ? [] : namesBeside(fork.path), stem = basename(fork.path).split(".")[0];
  const likely = (name: string): boolean => name.includes(id) || name.startsWith(`${stem}.`);
  const beside = await firstWithId(fork, names.filter(likely), id);
  if (beside) return beside;
  const files = origin === undefined ? [] : await new SourceFinder(options).filesWithId(id);
  const kept = snapshotsOfSession(id).filter((snapshot) => origin !== undefined || !isArchived(snapshot));
  const found = files.find(({ path }) => path !== fork.path) ?? kept.flatMap((one) => sourceIn(one) ?? []).at(0);
  if (found) return found;
  // Some agents keep a session's id in its content, so a copy may have any name.
  const renamed = await firstWithId(fork, names.filter((name) => extname(name) === extname(fork.path)), id);
  if (renamed) return renamed;
  throw origin === undefined
    ? new PareError("not-a-fork", `${fork.path} is not a fork, and has no snapshot from an edit in place`, hint)
    : new PareError("source-gone", `the origin of this fork, ${origin}, is gone or was moved`, hint);
}

async function firstWithId(fork: Session, names: readonly string[], id: string): Promise<SessionFile | undefined> {
  for (const name of names) {
    try {
      const file = sessionFileAt(`${dirname(fork.path)}/${name}`, { id });
      if (file.agent === fork.agent && (await entryOf(file)).session_id === id) return file;
    } catch { /* a neighbour that cannot be read is not the origin */ }
  }
}
