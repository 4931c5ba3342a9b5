import { PareError } from "../errors.ts";
import { threadPlaces } from "../model/bodies.ts";
import { type Change, isRemoved, type Plan } from "../model/plan.ts";
import { stateTag, wholeLines } from "../model/reference.ts";
import type { Place, Session, SessionFile } from "../model/session.ts";
import type { FolderSettings } from "../model/store.ts";
import { readSession } from "../read/read_session.ts";
import { appendToEditLog } from "../storage/edit_log.ts";
import type { Needs } from "../storage/needs.ts";
import { lockState } from "../storage/state_folder.ts";
import type { Source, SourceFinder } from "./find_sources.ts";
import { historyAfter } from "./history_after.ts";
import { type Holder, isSameSession, needsOf } from "./holdings.ts";
import { archiveSession, type Copying, type EarlyCopy, startCopy } from "./loose_sources.ts";
import { addReferences, heldReferences, isRange, type References } from "./references_in.ts";
import type { Records } from "./replace_file.ts";
import { removeSnapshot } from "./snapshots.ts";
import { sweepIfDue } from "./sweep_if_due.ts";
import { addTag, lookUpTag, type Tagged } from "./tags.ts";

/**
 * Keeps what a new session refers to, for as long as that exists. Call `keep` once the session is written and before it
 * has a name, and `finish` afterwards. Disposing of it without `finish` takes back what it archived.
 */
export class SourceKeeper {
  /** Whether the new session needs anything from the archive. */
  archived = false;
  readonly warnings: string[] = [];
  readonly #archivist: Archivist;
  readonly #early?: EarlyCopy;
  #lock?: Disposable;

  /** `plan` is left out if the new session is no edit of the source's lines, as after a hand-off. */
  constructor(readonly source: Session, readonly plan?: Plan, readonly settings?: FolderSettings) {
    this.#archivist = new Archivist(settings);
    if (!plan || plan.flat) this.#early = startCopy(source.source);
  }

  /** Archives what the fork refers to, and logs the fork. The state folder stays locked until `finish`. */
  async keep(references: References, fork: Holder & { readonly size?: number }): Promise<void> {
    try {
      this.#lock = await lockState();
      this.#logFork(fork, await this.#needs(references));
    } catch (error) {
      if (!(error instanceof PareError)) throw error;
      // The log's entry alone is not worth refusing a fork for.
      if (!references.size) return;
      // Where pare has no folder that it can use, forks work as long as their sources do.
      const hasNoFolder = !this.#lock && !/space|quota/i.test(error.message);
      if (!hasNoFolder && error.code !== "newer-format") {
        const hint = "No fork was written: its references need their source kept. XDG_STATE_HOME moves pare's folder.";
        throw new PareError(error.code, error.message, error.hint ?? hint);
      }
      this.warnings.push(`nothing was archived, so recall lasts only as long as the source: ${error.message}`);
    }
  }

  /** For `replaceFile`, which has locked the state folder: what to record of replacing the file at `target`. */
  async replacing(references: References, target: Holder, fork: Holder): Promise<Records> {
    const needs = await this.#needs(references), subject = { needs: needsOf(target) };
    // A side-car is a fork too, but it is undone as an edit is.
    if (target.path !== this.source.path) this.#logFork(fork, needs, true);
    return { subject, needs };
  }

  /** The new session has its name. Now and then, this also frees what nothing needs any more. */
  async finish({ tookSnapshot = false } = {}): Promise<void> {
    this.#archivist.made.length = 0;
    this[Symbol.dispose]();
    await sweepIfDue({ settings: this.settings, tookSnapshot });
  }

  [Symbol.dispose](): void {
    // Without the lock, another fork may have come to need it by the time of a failure. A sweep finds it then.
    if (this.#lock) this.#archivist.made.splice(0).forEach(removeSnapshot);
    this.#early?.[Symbol.dispose]();
    this.#lock?.[Symbol.dispose]();
    this.#lock = undefined;
  }

  async #needs(references: References): Promise<Needs> {
    const { source, plan } = this, archivist = this.#archivist, sourceNeeds = await archivist.needsOf(source);
    const { own, sources } = await archivist.keepReferenced(source, references, sourceNeeds);
    const wanted = plan ? historyAfter(source, plan, sourceNeeds.history) : null;
    const needsSource = own.length > 0 || (wanted !== null && !("source" in wanted));
    if (needsSource) sources.unshift(await archivist.archive(source, sourceNeeds, own, { early: this.#early }));
    const history = wanted && { source: sources[0], ...wanted };
    if (history) sources.push(history.source);
    this.archived = sources.length > 0;
    return { sources: [...new Set(sources)], history };
  }

  #logFork(fork: Holder & { readonly size?: number }, needs: Needs, final?: true): void {
    const { source, plan } = this;
    appendToEditLog({
      event: "fork",
      agent: source.agent.name,
      session_id: source.id,
      source_path: source.path,
      source_time: latestTime(source),
      source_size: source.source.info?.size,
      path: fork.path,
      size: fork.size,
      plain: (plan && isPlainTrim(source, plan)) || undefined,
      fork_id: fork.id,
      fork_agent: fork.agent === source.agent ? undefined : fork.agent.name,
      needs,
      final,
    });
  }
}

/** Puts what references lead to into the archive. The state folder must be locked. */
export class Archivist {
  /** The ids of the snapshots that it has made, and that no entry of the log names yet. */
  readonly made: string[] = [];
  /** By source: its snapshots. Many copies of a fork can have one source, and two sessions can quote each other. */
  readonly #kept = new Map<string, string[]>();

  constructor(readonly settings?: FolderSettings, public finder?: SourceFinder) {}

  /** What the log says that a session needs. One that pare has no record of, such as an agent's copy of a fork, is adopted. */
  async needsOf(session: Session): Promise<Needs> {
    const known = needsOf(session);
    if (known) return known;
    const { sources } = await this.keepReferenced(session, heldReferences(session), { sources: [] });
    return this.log(session, { sources });
  }

  /** Records what a session needs, if that is anything. */
  log({ agent, path, id }: SessionFile, needs: Needs): Needs {
    if (needs.sources.length) appendToEditLog({ event: "keep", path, agent: agent.name, session_id: id, needs });
    this.made.length = 0;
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
      ? [snapshot.id, ...(await this.keepReferenced(session, heldReferences(session), { sources: [] })).sources]
      : [await this.archive(session, await this.needsOf(session), [source])];
    this.#kept.set(key, ids);
    return ids;
  }

  /** Archives a session under these tags, and returns its snapshot's id. */
  async archive(session: Session, needs: Needs, tags: readonly Tagged[], how?: Copying): Promise<string> {
    const { id, isNew } = await archiveSession(session, needs, how);
    if (isNew) this.made.push(id);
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

/** Lines are not always in order, but their times have one form. */
function latestTime({ messages }: Session): string | undefined {
  let latest = "";
  for (const { timestamp } of messages) if (timestamp !== null && timestamp > latest) latest = timestamp;
  return Number.isNaN(Date.parse(latest)) ? undefined : latest;
}

/** Whether another trim of the source would be as good: the plan drops no prompt and no step, and adds no note. */
function isPlainTrim(source: Session, plan: Plan): boolean {
  const isDropped = ({ message, at, block: { kind, callId } }: Place): boolean =>
    (kind === "prompt" || (kind === "call" && callId !== undefined && !plan.folded.has(callId))) &&
    isRemoved(plan, message, at);
  const hasNote = ({ after }: Change): boolean => after.some(({ kind }) => kind === "note");
  return plan.flat && !threadPlaces(source).some(isDropped) && !plan.changes.values().some(hasNote);
}
