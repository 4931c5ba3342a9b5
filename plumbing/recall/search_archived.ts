import { AgentFolders } from "../archive/agent_folders.ts";
import { sourceIn, storageKey, usualPath } from "../archive/holdings.ts";
import { listArchive, listSnapshots, type Snapshot } from "../archive/snapshots.ts";
import { survey } from "../archive/survey.ts";
import { attempt } from "../errors.ts";
import { readEntry } from "../find/listing/entry.ts";
import type { StampedFile } from "../find/listing/stamp_files.ts";
import type { Finding } from "../find/search/evidence.ts";
import { findMatches, type Query } from "../find/search/find_matches.ts";
import { memorySource } from "../jsonl/byte_source.ts";
import type { Agent } from "../model/agent.ts";
import { readBytes } from "../model/bodies.ts";
import type { Message, Session } from "../model/session.ts";
import { placesOfStep } from "../model/steps.ts";
import type { FolderSettings } from "../model/store.ts";
import { readSession } from "../read/read_session.ts";
import { readEditLog } from "../storage/edit_log.ts";
import { ConversationReader } from "./whole_conversation.ts";

const LINE_END = Uint8Array.of(10);

/**
 * Those of `files` that match by what `read` brings back for them from a source which only the archive still has. What a
 * session has dropped does not count.
 */
export async function searchArchived(
  files: readonly StampedFile[],
  query: Query,
  settings?: FolderSettings,
): Promise<Finding[]> {
  const uncached = { ...query, cached: false }, matching: Snapshot[] = [];
  // A snapshot that is damaged is no reason to give up the whole search.
  const findIn = (stamped: StampedFile): Promise<Finding | undefined> =>
    findMatches(stamped, uncached).then(({ finding }) => finding, () => undefined);
  // A search does not depend on the state folder.
  for (const snapshot of attempt(onlyArchived) ?? []) {
    const file = sourceIn(snapshot);
    if (file && await findIn({ file, modified: 0 })) matching.push(snapshot);
  }
  if (!matching.length) return [];
  const { kept } = survey(await AgentFolders.read(settings)), reader = new ConversationReader({ settings });
  const agents = new Map<string, Agent>(), findings: Finding[] = [];
  for (const snapshot of matching) {
    for (const holder of kept.get(snapshot.id) ?? []) agents.set(storageKey(holder), sourceIn(snapshot)!.agent);
  }
  for (const stamped of files) {
    // A hand-off's source is another agent's.
    const agent = agents.get(storageKey(stamped.file));
    if (!agent) continue;
    const { lines, indices } = await wholeLines(await readSession(stamped.file), agent, reader);
    const open = () => Promise.resolve(memorySource(Buffer.concat(lines)));
    const finding = await findIn({ file: { ...stamped.file, agent, open }, modified: stamped.modified });
    const matches = finding?.matches.map((match) => ({ ...match, index: indices[match.index] }));
    if (finding) findings.push({ ...finding, entry: await readEntry(stamped), matches: matches! });
  }
  return findings;
}

/** The sources whose sessions are gone, or have been edited in place. */
function onlyArchived(): Snapshot[] {
  const log = readEditLog(), edited = new Set(log.flatMap(({ event, path }) => event === "edit" ? path : []));
  const needed = new Set(log.flatMap(({ needs }) => needs?.sources ?? []));
  const serving = listSnapshots().filter(({ id, replaces = id }) => needed.has(id) || needed.has(replaces));
  return [...listArchive(), ...serving].filter(({ path, snapshot_path }) =>
    edited.has(path) || usualPath({ path: snapshot_path }) !== path
  );
}

/** The lines of a whole conversation that are `agent`'s, and for each the index of the session's own line that is nearest. */
async function wholeLines(
  own: Session,
  agent: Agent,
  reader: ConversationReader,
): Promise<{ lines: Uint8Array[]; indices: number[] }> {
  const lines: Uint8Array[] = [], indices: number[] = [], seen = new Set<Message>();
  let index = own.thread.find(({ blocks }) => blocks.length)?.index ?? 0;
  for (const { session, message, step } of await reader.walk(own)) {
    if (session === own) index = message.index;
    for (const line of step ? placesOfStep(step).map(({ message }) => message) : [message]) {
      if (session.agent !== agent || seen.has(line)) continue;
      seen.add(line);
      lines.push(readBytes(session, line).slice(), LINE_END);
      indices.push(index);
    }
  }
  return { lines, indices };
}
