// Forks of an earlier pare, and the copies that agents make of forks, hold references that the log knows nothing of.
// To adopt one is to archive what it refers to and to log that. Every function here wants the state folder locked.
import type { SessionFile } from "../model/session.ts";
import type { FolderSettings } from "../model/store.ts";
import { readSession } from "../read/read_session.ts";
import type { SourceState } from "../recall/find_sources.ts";
import { isSameSession, needsOf, snapshotOf } from "../recall/holdings.ts";
import { heldReferences, type References } from "../recall/references_in.ts";
import { resolveReferences } from "../recall/resolve_references.ts";
import { appendToEditLog } from "../storage/edit_log.ts";
import type { Needs } from "../storage/needs.ts";
import { archiveSession } from "./archive_session.ts";

/** Archives what these references of `holder` lead to, and logs that it needs that. */
export async function adopt(
  holder: SessionFile,
  references: References,
  settings: FolderSettings | undefined,
  above: readonly SessionFile[] = [],
): Promise<Needs> {
  const sources = await keepReferenced(holder, references, settings, above), known = needsOf(holder);
  const needs = { ...known, sources: [...new Set([...known?.sources ?? [], ...sources])] };
  const { agent, path, id } = holder;
  if (sources.length && !snapshotOf(holder)) {
    appendToEditLog({ event: "keep", path, agent: agent.name, session_id: id, needs });
  }
  return needs;
}

/** Archives what these references of `holder` lead to, and returns the snapshots' ids. */
export async function keepReferenced(
  holder: SessionFile,
  references: References,
  settings: FolderSettings | undefined,
  above: readonly SessionFile[] = [],
): Promise<string[]> {
  const ids: string[] = [], chain = [...above, holder];
  for (const source of (await resolveReferences(holder, references, settings)).sources) {
    // Two sessions can quote each other.
    if (chain.some((other) => isSameSession(other, source))) continue;
    ids.push(...await keepSource(source, settings, chain));
  }
  return ids;
}

/** A snapshot from an earlier pare does not say what it needs, so whoever needs it needs that too. */
async function keepSource(
  source: SourceState,
  settings: FolderSettings | undefined,
  above: readonly SessionFile[],
): Promise<string[]> {
  if (source.snapshot?.needs) return [source.snapshot.id];
  const session = await readSession(source);
  const needs = needsOf(source) ?? await adopt(source, heldReferences(session), settings, above);
  if (source.snapshot) return [source.snapshot.id, ...needs.sources];
  return [archiveSession({ ...session, id: source.id ?? session.id }, needs).id];
}
