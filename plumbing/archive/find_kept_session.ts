import { agentNamed } from "../agents/mod.ts";
import { PareError } from "../errors.ts";
import { AmbiguousSessionError } from "../find/find_session.ts";
import type { SessionFile } from "../model/session.ts";
import { isStored } from "../recall/holdings.ts";
import { listArchive, listSnapshots } from "../storage/snapshots.ts";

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
