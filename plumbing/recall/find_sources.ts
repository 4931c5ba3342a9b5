import { agentNamed } from "../agents/mod.ts";
import { PareError } from "../errors.ts";
import { type FindOptions, locateSessions } from "../find/find_session.ts";
import { tagOf } from "../model/reference.ts";
import type { Session, SessionFile } from "../model/session.ts";
import { readSession } from "../read/read_session.ts";
import { isLink } from "../storage/archive.ts";
import { readEditLog } from "../storage/edit_log.ts";
import { exists } from "../storage/paths.ts";
import { listArchive, listSnapshots, type Snapshot } from "../storage/snapshots.ts";
import { isStored, neededSnapshots, needsOf, snapshotOf, snapshotSession } from "./holdings.ts";

export interface SourceOptions extends FindOptions {
  /**
   * The session that holds the reference, or the source itself. Without it, and only where several sessions or states fit,
   * the enclosing session or the project's newest is asked.
   */
  readonly holder?: SessionFile;
  /** For a reference to a range: `FROM-TO`. It has no check, so what was recorded when it was written decides. */
  readonly range?: string;
}

/** One state of a session: its file, a snapshot, or a file that the archive links to. */
export interface SourceState extends SessionFile {
  readonly snapshot?: Snapshot;
}

/** A session's first lines say which it is. */
export const OPENING_LINES = 64;

/** What the disk says about a tag. It is the same for all references with that tag and holder. */
export interface Candidates {
  readonly given?: SessionFile;
  /** The holder, if it has the tag itself. */
  readonly named?: SourceState;
  readonly states: readonly SourceState[];
  /** The ids of the snapshots that the holder needs. */
  readonly needed: readonly string[];
}

/** Looks through every agent's folders, the archive and the snapshots. */
export async function candidatesOf(tag: string, options: SourceOptions): Promise<Candidates> {
  const given = options.holder && readable(options.holder), named = given && await asSource(given, tag);
  return { given, named, states: await statesWithTag(tag, options, named), needed: neededBy(given) };
}

function neededBy(holder: SessionFile | undefined): string[] {
  return neededSnapshots((holder && needsOf(holder)?.sources) ?? []).map(({ id }) => id);
}

/**
 * The sessions that a reference with this tag may point into, each as its states, the likeliest first. There is more than
 * one only if several share the tag and nothing shows which is meant.
 */
export async function findSources(tag: string, options: SourceOptions = {}): Promise<SourceState[][]> {
  return await rankSources(await candidatesOf(tag, options), options);
}

/** `findSources`, once the disk has been asked. */
export async function rankSources(candidates: Candidates, options: SourceOptions): Promise<SourceState[][]> {
  const { range } = options, { given, named, states } = candidates;
  const sessions = [...Map.groupBy(states, keyOf).values()];
  const recorded = (source: SourceState): boolean => range !== undefined && hasRange(source, range);
  const isInDoubt = sessions.length > 1 || states.filter(recorded).length > 1;
  const holder = given ?? (isInDoubt ? await currentSession(options) : undefined);
  const needed = given ? candidates.needed : neededBy(holder);
  const isNeeded = ({ snapshot }: SourceState): boolean => snapshot !== undefined && needed.includes(snapshot.id);
  const isHolder = ({ path, id }: SourceState): boolean =>
    path === holder?.path && (named !== undefined || id === holder.id);
  const related = preferring(sessions, (states) => states.some((state) => isHolder(state) || isNeeded(state)));
  const nearest = related.length > 1 && holder ? preferring(related, await originTest(holder)) : related;
  return preferring(nearest, (states) => states.some(recorded)).map((states) => {
    // A range that is recorded on the holder itself is one that its own forks name.
    const rank = (state: SourceState): number => {
      if (isHolder(state)) return recorded(state) ? needed.length + 1 : -1;
      return isNeeded(state) ? needed.indexOf(state.snapshot!.id) : needed.length;
    };
    return preferring(states, recorded).toSorted((a, b) => rank(a) - rank(b));
  });
}

/** Tells the session that `fork` was made from, for a fork that an earlier pare made without recording its needs. */
async function originTest(fork: SessionFile): Promise<(states: SourceState[]) => boolean> {
  const entry = readEditLog(fork).findLast(({ event, path }) => event === "fork" && path === fork.path);
  if (entry?.event === "fork") return ([state]) => originalPath(state) === entry.source_path;
  const { origin } = (await readOpening(fork)).about;
  return ([state]) => state.id === origin;
}

function readOpening(file: SessionFile): Promise<Session> {
  return readSession(file, { only: (index) => index < OPENING_LINES });
}

/** Whether some fork was recorded to name this range, `FROM-TO`, in this very state. */
export function hasRange({ snapshot }: SourceState, range: string): boolean {
  return snapshot?.ranges?.includes(range) ?? false;
}

/** Those that pass, unless none does. */
function preferring<T>(all: T[], passes: (one: T) => boolean): T[] {
  return all.some(passes) ? all.filter(passes) : all;
}

/** Where the session lay, also if this is a snapshot of it. */
export function originalPath({ snapshot, path }: SourceState): string {
  return snapshot?.path ?? path;
}

function keyOf(source: SourceState): string {
  return `${source.agent.name} ${source.id} ${originalPath(source)}`;
}

/** A session that was read from a snapshot does not say how to read it again. */
function readable({ agent, path, id, open }: SessionFile): SessionFile {
  const snapshot = snapshotOf({ path });
  return (snapshot && snapshotSession(snapshot)) ?? { agent, path, id, open };
}

/** The named session under the id that has this tag, if it has one or had one before its file was renamed. */
async function asSource(file: SessionFile, tag: string): Promise<SourceState | undefined> {
  if (file.id !== undefined && tagOf(file.id) === tag) return { ...file, snapshot: snapshotOf(file) };
  if (needsOf(file)) return undefined;
  const { id, about } = await readOpening(file);
  const former = [id, about.recordedId].find((id) => id !== undefined && tagOf(id) === tag);
  return former === undefined ? undefined : { ...file, id: former };
}

/** Files come before snapshots, and later snapshots before earlier ones. */
async function statesWithTag(
  tag: string,
  options: SourceOptions,
  named: SourceState | undefined,
): Promise<SourceState[]> {
  const hasTag = ({ id }: SessionFile): boolean => id !== undefined && tagOf(id) === tag;
  const snapshots = [...listArchive(tag), ...listSnapshots()].flatMap((snapshot): SourceState | [] => {
    const file = snapshotSession(snapshot);
    return file && hasTag(file) ? { ...file, snapshot } : [];
  }).sort((a, b) => Date.parse(b.snapshot!.created) - Date.parse(a.snapshot!.created));
  // `--tool` says whose the named session is, and a hand-off's source is another agent's.
  const anywhere = { settings: options.settings, agent: options.holder ? undefined : options.agent };
  const files = named ? [named] : [...forkedSources(tag), ...await locateSessions(anywhere)].filter(hasTag);
  if (!files.length && !snapshots.length) files.push(...(await locateSessions(anywhere, true)).filter(hasTag));
  const linked = [...new Map(files.map((file) => [keyOf(file), file])).values()].map((file) =>
    withLink(file, snapshots)
  );
  const others = snapshots.filter(({ snapshot }) => !linked.some((file) => file.snapshot?.id === snapshot!.id));
  return [...linked, ...others].filter(({ agent }) => agent === (anywhere.agent ?? agent));
}

function withLink(file: SourceState, snapshots: readonly SourceState[]): SourceState {
  if (file.snapshot || !snapshots.length || !exists(file.path)) return file;
  const info = Deno.statSync(file.path);
  const link = snapshots.find(({ id, snapshot }) => id === file.id && isLink(snapshot!, info));
  // The agent may remove its name for the file at any moment.
  return link ? { ...file, snapshot: link.snapshot, open: link.open } : file;
}

/** Outside the agents' folders, only the log leads to a session. */
function forkedSources(tag: string): SessionFile[] {
  return readEditLog().reverse().flatMap((entry) => {
    const agent = agentNamed(entry.agent), id = entry.session_id;
    if (!agent || entry.event !== "fork" || id === undefined || tagOf(id) !== tag) return [];
    const file = { agent, path: entry.source_path, id };
    return isStored(file) ? file : [];
  });
}

/** The session that this runs in, or the newest of the project. */
export async function currentSession(options: FindOptions): Promise<SessionFile | undefined> {
  const { defaultSession } = await import("../find/default_session.ts");
  try {
    return (await defaultSession(options)).file;
  } catch (error) {
    if (!(error instanceof PareError)) throw error;
  }
}
