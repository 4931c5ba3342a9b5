import { PareError } from "../errors.ts";
import { stateTag, wholeLines } from "../model/reference.ts";
import type { Session, SessionFile } from "../model/session.ts";
import type { FolderSettings } from "../model/store.ts";
import { readSession } from "../read/read_session.ts";
import { removeQuietly } from "../storage/atomic_file.ts";
import { appendToEditLog, type Needs } from "../storage/edit_log.ts";
import { lockState } from "../storage/state_folder.ts";
import type { SourceFinder } from "./find_sources.ts";
import { isSameSession, needsOf, type Source } from "./holdings.ts";
import { archiveSession, type Copying } from "./loose_sources.ts";
import { addReferences, isRange, mayHoldReferences, type References, referencesIn } from "./references_in.ts";
import { removeSnapshot } from "./snapshots.ts";
import { addTag, lookUpTag, tagFilesOf, type Tagged } from "./tags.ts";

/** Puts what references lead to into the archive. The state folder must be locked. */
export class Archivist {
  /** The ids of the snapshots that it has made, and that no entry of the log names yet. */
  readonly #made: string[] = [];
  /** By source: its snapshots. Many copies of a fork can have one source, and two sessions can quote each other. */
  readonly #kept = new Map<string, string[]>();

  constructor(readonly settings?: FolderSettings, public finder?: SourceFinder) {}

  /** What the log says that a session needs. One that pare has no record of, such as an agent's copy of a fork, is adopted. */
  async needsOf(session: Session): Promise<Needs> {
    const known = needsOf(session);
    if (known) return known;
    return this.log(session, { sources: await this.#keepHeld(session) });
  }

  /** Archives all that a session's references lead to. One without a block of pare's is not searched. */
  async #keepHeld(session: Session): Promise<string[]> {
    if (!session.messages.some(({ blocks }) => blocks.some(mayHoldReferences))) return [];
    return (await this.keepReferenced(session, referencesIn(session.source), { sources: [] })).sources;
  }

  /** Records what a session needs, if that is anything. */
  log({ agent, path, id }: SessionFile, needs: Needs): Needs {
    if (needs.sources.length) appendToEditLog({ event: "keep", path, agent: agent.name, session_id: id, needs });
    this.commit();
    return needs;
  }

  /**
   * Archives the other sessions that these references lead to. `own` are the states of `holder` itself that they name.
   * `known` is what the holder needs, which spares looking for the tags that it has already.
   */
  async keepReferenced(
    holder: Session,
    references: References,
    known: Needs,
  ): Promise<{ own: Tagged[]; sources: string[] }> {
    const own: Tagged[] = [], sources: string[] = [], unknown: References = new Map();
    for (const [tag, rests] of references) {
      const inherited = [...lookUpTag(tag)].filter(([id, { lines }]) => lines && known.sources.includes(id));
      if (tag === stateTag(holder)) own.push({ tag, lines: wholeLines(holder), ranges: [...rests].filter(isRange) });
      else if (inherited.length) sources.push(...inherited.map(([id]) => id));
      else unknown.set(tag, rests);
    }
    if (!unknown.size) return { own, sources };
    this.finder ??= new (await import("./find_sources.ts")).SourceFinder({ settings: this.settings });
    for (const source of (await this.finder.resolve(holder, unknown)).sources) {
      if (isSameSession(source, holder)) own.push(source);
      else sources.push(...await this.keepSource(source));
    }
    return { own, sources };
  }

  /** The ids of the snapshots that keep a source, once it is in the archive. */
  async keepSource(source: Source): Promise<string[]> {
    const { snapshot, agent, path, id, open, tag, ranges } = source, key = `${path} ${id} ${tag} ${ranges}`;
    if (snapshot?.needs) return [snapshot.id];
    if (this.#kept.has(key)) return this.#kept.get(key)!;
    this.#kept.set(key, []);
    const read = await readSession({ agent, path, id, open }), session = { ...read, id: id ?? read.id };
    // A snapshot from pare 0.1 does not say what it needs, so whoever needs it needs that too.
    const ids = snapshot
      ? [snapshot.id, ...await this.#keepHeld(session)]
      : [await this.archive(session, await this.needsOf(session), [source])];
    this.#kept.set(key, ids);
    return ids;
  }

  /** What it has made so far stays, whatever fails later. */
  commit(): void {
    this.#made.length = 0;
  }

  /** Removes what it has made for a session that did not come to be. */
  discard(): void {
    for (const id of this.#made.splice(0)) {
      removeSnapshot(id);
      for (const file of tagFilesOf(id)) removeQuietly(file);
    }
  }

  /** Archives a session under these tags, and returns its snapshot's id. */
  async archive(session: Session, needs: Needs, tags: readonly Tagged[], how?: Copying): Promise<string> {
    const { id, isNew } = await archiveSession(session, needs, how);
    if (isNew) this.#made.push(id);
    for (const tagged of tags) addTag(id, tagged);
    return id;
  }
}

/**
 * Records the state that a compaction inside the agent refers to. `written` is the text that holds its references. The
 * session has those lines itself, but a branch of it may not. It never fails: the session's own recall does without.
 */
export async function keepCompacted(session: Session, written: string): Promise<void> {
  const references: References = new Map(), archivist = new Archivist();
  addReferences(references, written);
  // Rows of a database would have to be copied at every compaction.
  if (!references.size || session.source.file === undefined) return;
  try {
    using _lock = await lockState();
    const known = await archivist.needsOf(session);
    const { own, sources } = await archivist.keepReferenced(session, references, known);
    if (own.length) sources.push(await archivist.archive(session, known, own, { link: true }));
    const added = sources.filter((id) => !known.sources.includes(id));
    if (added.length) archivist.log(session, { ...known, sources: [...new Set([...known.sources, ...added])] });
  } catch (error) {
    if (!(error instanceof PareError)) throw error;
  }
}
