import type { SessionFile } from "../model/session.ts";
import type { FindOptions } from "./find_session.ts";
import { Lineages } from "./lineages.ts";
import { readEntry } from "./listing/entry.ts";
import { stampFile } from "./listing/stamp_files.ts";
import { stampedFiles } from "./ls_sessions.ts";

/** No more files than this are read in search of a fork that the log does not know. */
const MOST_READ = 50;

/**
 * The session in which the work of `file` goes on: the last of the forks that supersede it, or else `file` itself.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { findSession } from "../../mod.ts";
 *
 * const file = await findSession("testdata/sample.jsonl");
 * assert.equal((await currentEnd(file)).path, file.path, "it has no fork");
 * ```
 */
export async function currentEnd(file: SessionFile, options: FindOptions = {}): Promise<SessionFile> {
  const files = await stampedFiles(options), lineages = new Lineages(files), seen = new Set([file.id]);
  const unread = new Set(files.filter((other) => other.file.agent === file.agent).slice(0, MOST_READ));
  for (let stamped = stampFile(file);;) {
    const entry = await readEntry(stamped).catch(() => undefined);
    if (!entry) return stamped.file;
    lineages.learn(entry);
    // A fork that supersedes it was written after its last prompt.
    for (const other of unread) {
      if (other.modified < Date.parse(entry.last_prompt_at ?? "")) break;
      unread.delete(other);
      await readEntry(other).then((read) => lineages.learn(read), () => {});
    }
    const next = lineages.successorOf(entry);
    if (!next || seen.has(next.id)) return stamped.file;
    seen.add(next.id);
    stamped = stampFile(next);
  }
}
