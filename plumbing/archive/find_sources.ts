import { PareError, unlessExpected } from "../errors.ts";
import { type FindOptions, locateSessions } from "../find/find_session.ts";
import { fileSource } from "../jsonl/byte_source.ts";
import { findState, hasState, sampledLines, tagOf } from "../model/reference.ts";
import type { Session, SessionFile } from "../model/session.ts";
import { type ReadOptions, readSession } from "../read/read_session.ts";
import { readEditLog } from "../storage/edit_log.ts";
import { placesMeant } from "../storage/former_checks.ts";
import { basename, dirname, folderEntries } from "../storage/paths.ts";
import { knownHome } from "../storage/user_folders.ts";
import { formerSnapshots, formerSources } from "./former_sources.ts";
import {
  isStored,
  loggedSource,
  neededSnapshots,
  needsOf,
  snapshotOf,
  type Source,
  sourceIn,
  storageKey,
} from "./holdings.ts";
import { isRange, type References } from "./references_in.ts";
import { findSnapshot, listSnapshots } from "./snapshots.ts";
import { lookUpTag, type Tagged } from "./tags.ts";

/** Where to look for the sources of references. */
export interface SourceOptions extends FindOptions {
  /** The session that holds the reference, or the source itself. By default the enclosing one, or the project's newest. */
  readonly holder?: SessionFile;
}

/** Looks tags up and verifies what it finds. It asks the disk once for each, so it is for one command's use. */
export class SourceFinder {
  readonly #known = new Map<string, unknown>();

  constructor(readonly options: SourceOptions = {}) {}

  /**
   * The sources with this tag, from one kind of place after the other. A group has several only if their tags are equal by
   * chance and the holder's record does not tell which it needs. `range` is the `FROM-TO` that is looked for. It is left
   * out for a step, which its own check verifies.
   */
  async *find(tag: string, given: SessionFile | undefined, range?: string): AsyncGenerator<Source[]> {
    for await (const group of this.#groups(tag, given, range)) {
      const unsorted: Source[] = [];
      for (const source of group) {
        // If it cannot be read, reading the source itself names the cause.
        const key = `unsorted ${tag} ${storageKey(source)}`;
        const reordered = await this.#once(key, () => inFileOrder(source).catch(unlessExpected));
        if (reordered) unsorted.push(reordered);
      }
      if (unsorted.length) yield unsorted;
      yield group;
    }
  }

  async *#groups(tag: string, given: SessionFile | undefined, range?: string): AsyncGenerator<Source[]> {
    const archived = await this.#once(`archived ${tag}`, () => archivedStates(tag)), intact: Source[] = [];
    for (const source of archived) {
      const isVerified = range === undefined ||
        await this.#once(`intact ${tag} ${source.path}`, () => isIntact(source));
      if (isVerified) intact.push(source);
    }
    yield await this.#needed(intact, given);
    const holder = given ?? await this.sessionAtHand();
    const undoing = await this.#once("undoing", listSnapshots);
    const snapshots = await this.#once(`former ${tag}`, () => formerSnapshots(tag, undoing));
    for (const group of formerSources(snapshots, holder && asSource(holder, { tag }), range)) {
      yield await this.#needed(group, holder);
    }
    // A range that was recorded in a snapshot is of that state, whatever the session is now.
    const files = (await this.filesWithId(tag)).filter(({ id }) =>
      !snapshots.some((one) => one.id === id && one.ranges?.includes(range!))
    );
    yield files.map((file) => ({ ...file, tag }));
    if (holder) yield await this.#once(`lineage ${tag} ${storageKey(holder)}`, () => this.#inLineage(tag, holder));
  }

  /**
   * Follows all of these references of `holder`, and reads only the lines that they name. Each source has the ranges that
   * point into it. The `dead` references lead nowhere.
   */
  async resolve(holder: SessionFile, references: References): Promise<{ sources: Source[]; dead: string[] }> {
    const sources: Source[] = [], dead: string[] = [];
    for (const [tag, rests] of references) {
      const missing = new Set(rests);
      for await (const group of this.find(tag, holder, [...rests].find(isRange))) {
        const wanted = [...missing];
        for (const source of group) {
          const key = `fitting ${tag} ${storageKey(source)} ${source.unsorted} ${wanted}`;
          const found = await this.#once(key, () => fitting(source, wanted));
          if (found.length) sources.push({ ...source, ranges: found.filter(isRange) });
          for (const rest of found) missing.delete(rest);
        }
        if (!missing.size) break;
      }
      for (const rest of missing) dead.push(`${tag}:${rest}`);
    }
    return { sources, dead };
  }

  /** The session that was named, else the one that this runs in, else the newest of the project. */
  sessionAtHand(): Promise<SessionFile | undefined> {
    return this.#once("at hand", async () => {
      if (this.options.holder) return this.options.holder;
      const { defaultSession } = await import("../find/default_session.ts");
      return (await defaultSession(this.options).catch(unlessExpected))?.file;
    });
  }

  /** The sessions with this id or this tag of an id, in the agents' folders or where the edit log saw them. */
  async filesWithId(id: string): Promise<SessionFile[]> {
    const byTag = await this.#once("files", async () => {
      const located = knownHome() ? await locateSessions({ settings: this.options.settings }, true) : [];
      // Outside the agents' folders, only the log leads to a session.
      const logged = readEditLog().flatMap((entry) => loggedSource(entry) ?? []);
      const files = new Map([...logged, ...located].map((file) => [storageKey(file), file]));
      return Map.groupBy(files.values(), ({ id }) => tagOf(id ?? ""));
    });
    const found = byTag.get(id) ?? byTag.get(tagOf(id))?.filter((file) => file.id === id);
    return found?.filter(isStored) ?? [];
  }

  /** Of several sources, those that the holder's record names, if it names any. */
  async #needed(sources: Source[], given: SessionFile | undefined): Promise<Source[]> {
    const holder = sources.length > 1 ? given ?? await this.sessionAtHand() : undefined;
    const needed = neededSnapshots((holder && needsOf(holder)?.sources) ?? []).map(({ id }) => id);
    const named = sources.filter(({ snapshot }) => snapshot && needed.includes(snapshot.id));
    return named.length ? named : sources;
  }

  /** What the archive lacks may still be in the holder itself, or in a session that it descends from. */
  async #inLineage(tag: string, holder: SessionFile): Promise<Source[]> {
    const lineage = new Map([[storageKey(holder), holder]]);
    for (const [key, file] of lineage) {
      const session = await this.#once(`session ${key}`, () => indexOf(file));
      if (!session) continue;
      const state = findState(session, tag), { origin, recordedId } = session.about;
      if (state) return [asSource(file, state)];
      if (recordedId !== undefined && tagOf(recordedId) === tag) {
        return [asSource({ ...file, id: recordedId }, { tag })];
      }
      for (const parent of origin === undefined ? [] : [...await this.filesWithId(origin), ...beside(file, origin)]) {
        if (!lineage.has(storageKey(parent))) lineage.set(storageKey(parent), parent);
      }
    }
    return [];
  }

  async #once<Value>(key: string, make: () => Value | Promise<Value>): Promise<Value> {
    return await (this.#known.getOrInsertComputed(key, make) as Value | Promise<Value>);
  }
}

/** Reads a source, and nothing that its session has gained since. */
export async function readSource(source: Source, options: ReadOptions = {}): Promise<Session> {
  const lines = Math.min(options.lines ?? Infinity, source.lines ?? Infinity);
  const session = await readSession(source, { ...options, lines: Number.isFinite(lines) ? lines : undefined });
  session.cache.tag = source.tag;
  return session;
}

/** References of format 1 count a document's messages in the order of the file. None if that is the client's order too. */
async function inFileOrder(source: Source): Promise<Source | undefined> {
  const { document } = source.agent.store;
  if (!document || source.lines !== undefined) return undefined;
  const lines = document.unsortedLines(await source.open?.() ?? fileSource(source.path));
  return lines && { ...source, unsorted: true, open: () => Promise.resolve(lines) };
}

function archivedStates(tag: string): Source[] {
  const sources = [...lookUpTag(tag)].flatMap(([id, tagged]) => {
    const snapshot = findSnapshot(id);
    return (snapshot && sourceIn(snapshot, tagged)) ?? [];
  });
  // One state is kept twice if it was forked again after it was packed.
  return sources.map((source) => ({
    ...source,
    ranges: sources.filter(({ id }) => id === source.id).flatMap(({ ranges = [] }) => ranges),
  }));
}

async function isIntact(source: Source): Promise<boolean> {
  const { tag, lines } = source;
  if (lines === undefined) return true;
  const sampled = new Set([0, ...sampledLines(lines)]);
  const session = await readSource(source, { only: (index) => sampled.has(index) }).catch(unlessDamaged);
  return session !== undefined && hasState(session, { tag, lines });
}

/** Those of these references, without their tag, that point into the source. */
async function fitting(source: Source, rests: readonly string[]): Promise<string[]> {
  const indices = new Set(rests.map((rest) => parseInt(rest)));
  const session = await readSource(source, { only: (index) => indices.has(index) }).catch(
    source.snapshot ? unlessDamaged : unlessExpected,
  );
  if (!session) return [];
  const fitsRange = (range: string): boolean =>
    source.lines === undefined && source.ranges?.length
      ? source.ranges.includes(range)
      : Number(range.split("-")[1]) < session.messages.length;
  const hasBlock = (rest: string): boolean =>
    placesMeant(session, { index: parseInt(rest), check: rest.slice(-3) }).length > 0;
  return rests.filter((rest) => isRange(rest) ? fitsRange(rest) : hasBlock(rest));
}

/** A session that has been read gives its lines as they were then. */
function asSource(file: SessionFile | Session, tagged: Tagged): Source {
  const { agent, path, id } = file, open = "source" in file ? () => Promise.resolve(file.source) : file.open;
  return { agent, path, id, open, ...tagged, snapshot: snapshotOf(file) };
}

function indexOf(file: SessionFile | Session): Session | Promise<Session | undefined> {
  return "source" in file ? file : readSession(file).catch(unlessExpected);
}

function beside({ agent, path }: SessionFile, id: string): SessionFile[] {
  return namesBeside(path).filter((name) => name.includes(id))
    .map((name) => ({ agent, path: `${dirname(path)}/${name}`, id }));
}

/** The names of the other files in a file's folder. */
export function namesBeside(path: string): string[] {
  return folderEntries(dirname(path)).filter(({ name, isDirectory }) => !isDirectory && name !== basename(path))
    .map(({ name }) => name);
}

/** A snapshot that the system will not read now may still be the one that is needed. */
function unlessDamaged(error: unknown): undefined {
  if (!(error instanceof PareError) || error.code === "file") throw error;
}
