import { PareError } from "../errors.ts";
import { placesOf, threadPlaces } from "../model/bodies.ts";
import { isSpoken } from "../model/describe_message.ts";
import { type Change, isRemoved, type Plan } from "../model/plan.ts";
import { FORGOTTEN, type Message, type Place, type Session } from "../model/session.ts";
import type { FolderSettings } from "../model/store.ts";
import { currentBranch, isSummary } from "../read/current_branch.ts";
import { appendToEditLog, type CompactedHistory, type EditLogEvent, type Needs } from "../storage/edit_log.ts";
import { lockState } from "../storage/state_folder.ts";
import { Archivist } from "./archivist.ts";
import { type Holder, needsOf } from "./holdings.ts";
import { detachSource, type EarlyCopy, startCopy } from "./loose_sources.ts";
import { addLineReferences, type References } from "./references_in.ts";
import type { Records, Target } from "./replace_file.ts";
import { sweepIfDue } from "./sweep_if_due.ts";

/**
 * Keeps what a new session refers to, for as long as that exists. Show it the lines, call `keep` before the session
 * has a name, and `finish` afterwards. Disposing of it without `finish` takes back what it archived.
 */
export class SourceKeeper {
  /** Whether the new session needs anything from the archive. */
  archived = false;
  readonly warnings: string[] = [];
  readonly #archivist: Archivist;
  readonly #references: References = new Map();
  readonly #early?: EarlyCopy;
  #lock?: Disposable;

  /** `plan` is left out if the new session is no edit of the source's lines, as after a hand-off. */
  constructor(
    readonly source: Session,
    readonly plan: Plan | undefined,
    readonly fork: Holder,
    settings?: FolderSettings,
  ) {
    this.#archivist = new Archivist(settings);
    if (!plan || plan.flat) this.#early = startCopy(source);
  }

  seeLine(line: string | Uint8Array): void {
    addLineReferences(this.#references, line);
  }

  /** Archives what the fork refers to, and logs the fork. The state folder stays locked until `finish`. */
  async keep(size?: number): Promise<void> {
    try {
      this.#lock = await lockState();
      appendToEditLog(this.#forkEvent(await this.#needs(), size));
    } catch (error) {
      if (!(error instanceof PareError)) throw error;
      // The log's entry alone is not worth refusing a fork for.
      if (!this.#references.size) return;
      // Where pare has no folder that it can use, forks work as long as their sources do.
      const hasNoFolder = !this.#lock && !/space|quota/i.test(error.message);
      if (!hasNoFolder && error.code !== "newer-format") {
        const hint = "No fork was written: its references need their source kept. XDG_STATE_HOME moves pare's folder.";
        throw new PareError(error.code, error.message, error.hint ?? hint);
      }
      this.warnings.push(`nothing was archived, so recall lasts only as long as the source: ${error.message}`);
    }
  }

  /** For `replaceFile`, which has locked the state folder: what to record of replacing this file. */
  async replacing({ path, session }: Target): Promise<Records> {
    const needs = await this.#needs(), oldNeeds = needsOf({ ...session!, path });
    // A side-car is a fork too, but it is undone as an edit is.
    const afterwards = path === this.source.path ? undefined : { ...this.#forkEvent(needs), final: true };
    return { oldNeeds, needs, afterwards, discard: () => this.#archivist.discard() };
  }

  /** The new session has its name. Now and then, this also frees what nothing needs any more. */
  async finish({ tookSnapshot = false } = {}): Promise<void> {
    this.#archivist.commit();
    this[Symbol.dispose]();
    await sweepIfDue({ settings: this.#archivist.settings, tookSnapshot });
  }

  [Symbol.dispose](): void {
    // Without the lock, another fork may have come to need it by the time of a failure. A sweep finds it then.
    if (this.#lock) this.#archivist.discard();
    this.#early?.[Symbol.dispose]();
    this.#lock?.[Symbol.dispose]();
    this.#lock = undefined;
  }

  async #needs(): Promise<Needs> {
    const { source, plan } = this, archivist = this.#archivist, sourceNeeds = await archivist.needsOf(source);
    const { own, sources } = await archivist.keepReferenced(source, this.#references, sourceNeeds);
    const wanted = plan ? historyAfter(source, plan, sourceNeeds.history) : null;
    const needsSource = own.length > 0 || (wanted !== null && !("source" in wanted));
    if (needsSource) sources.unshift(await archivist.archive(source, sourceNeeds, own, { early: this.#early }));
    const history = wanted && { source: sources[0], ...wanted };
    if (history) sources.push(history.source);
    sources.forEach(detachSource);
    this.archived = sources.length > 0;
    return { sources: [...new Set(sources)], history };
  }

  #forkEvent(needs: Needs, size?: number): EditLogEvent {
    const { source, plan, fork } = this;
    return {
      event: "fork",
      agent: source.agent.name,
      session_id: source.id,
      source_path: source.path,
      source_time: latestTime(source),
      source_size: source.source.info?.size,
      path: fork.path,
      size,
      plain: (plan && isPlainTrim(source, plan)) || undefined,
      fork_id: fork.id,
      fork_agent: fork.agent === source.agent ? undefined : fork.agent.name,
      needs,
    };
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

/** History that lies in the source itself, whose snapshot has no id yet. */
type LeftOut = Omit<CompactedHistory, "source">;

/** The compacted history that `read` may show before a fork: the source's own, what that inherited, or none. */
function historyAfter(
  source: Session,
  plan: Plan,
  inherited: Needs["history"],
): LeftOut | CompactedHistory | null {
  const { thread, messages } = source, position = thread.findIndex(isSummary);
  if (position < 0) return null;
  const earlier = messages.slice(0, thread[position].index), sent = new Set(thread);
  const mayInherit = inherited === undefined && source.about.origin !== undefined;
  const isLeftOut = (message: Message): boolean => !sent.has(message) && message.blocks.some(isSpoken);
  const isOwn = plan.flat &&
    (mayInherit || earlier.some(({ type }) => type === FORGOTTEN) || currentBranch(source).some(isLeftOut));
  const dropped = isOwn ? earlier.filter((message) => isEdited(plan, message)) : [];
  // A summary, and the prompts that a compaction repeats, stand for that history. If one goes without its original, there
  // is no telling what else must go with it.
  const originals = new Set(placesOf(dropped).map(({ block }) => block.digest));
  const isCutLoose = placesOf(thread.slice(0, position + 1)).some(({ message, at, block }) =>
    isRemoved(plan, message, at) && (block.use === "summary" || (isSpoken(block) && !originals.has(block.digest)))
  );
  if (isCutLoose) return null;
  return isOwn ? { lines: messages.length, dropped: dropped.map(({ index }) => index) } : inherited ?? null;
}

function isEdited({ changes }: Plan, { index }: Message): boolean {
  const change = changes.get(index);
  return change !== undefined && (change.dropped || change.blocks.size > 0);
}
