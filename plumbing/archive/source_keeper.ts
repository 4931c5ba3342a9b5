import { PareError } from "../errors.ts";
import type { Plan } from "../model/plan.ts";
import { tagOf } from "../model/reference.ts";
import { FORGOTTEN, type Session } from "../model/session.ts";
import type { FolderSettings } from "../model/store.ts";
import { type Holder, neededSnapshots, needsOf } from "../recall/holdings.ts";
import { addReferences, hasBlock, heldReferences, isRange, type References } from "../recall/references_in.ts";
import { linkTo, replacedBy } from "../storage/archive.ts";
import { appendToEditLog } from "../storage/edit_log.ts";
import type { CompactedHistory, Needs } from "../storage/needs.ts";
import type { Records } from "../storage/replace_file.ts";
import { removeSnapshot, type Snapshot } from "../storage/snapshots.ts";
import { lockState } from "../storage/state_folder.ts";
import { archiveSession } from "./archive_session.ts";
import { historyAfter, type LeftOut } from "./history_after.ts";
import { sweepIfDue } from "./sweep_if_due.ts";

/** What a new file needs, before its source has a snapshot. */
interface Wants {
  readonly sourceNeeds: Needs;
  /** The ids of the snapshots of earlier sessions and states. */
  readonly older: readonly string[];
  /** Whether it needs its source as that is now. */
  readonly needsSource: boolean;
  readonly ranges: readonly string[];
  readonly history: LeftOut | CompactedHistory | null;
}

/**
 * Keeps what a new session refers to, for as long as that exists. Call `keep` once the session is written and before it
 * has a name, and `finish` afterwards. Disposing of it without `finish` takes back what it archived.
 */
export class SourceKeeper {
  /** Whether the new session needs anything from the archive. */
  archived = false;
  readonly warnings: string[] = [];
  #lock?: Disposable;
  #made?: string;

  /** `plan` is left out if the new session is no edit of the source's lines, as after a hand-off. */
  constructor(readonly source: Session, readonly plan?: Plan, readonly settings?: FolderSettings) {}

  /** Archives what the fork refers to, and logs the fork. The state folder stays locked until `finish`. */
  async keep(references: References, fork: Holder): Promise<void> {
    try {
      this.#lock = await lockState();
      await this.#keep(references, fork);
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
  async replacing(references: References, target: Holder, fork: Holder, snapshot: string): Promise<Records> {
    const { source } = this;
    if (target.path !== source.path) {
      const subject = { needs: needsOf(target) };
      return { subject, needs: await this.#keep(references, fork) };
    }
    const wants = await this.#wants(references), subject = { needs: wants.sourceNeeds };
    // The snapshot serves as the source, unless there are side files to keep with it.
    if (wants.needsSource && source.agent.store.stepFiles?.(source).length) {
      return { subject, needs: this.#needs(wants, this.#archive(wants).id) };
    }
    const replaced = source.source.info && replacedBy(source.source.info, source.id, []);
    const ranges = [...new Set([...wants.ranges, ...replaced?.ranges ?? []])];
    return { subject: { ...subject, ranges, replaces: replaced?.id }, needs: this.#needs(wants, snapshot) };
  }

  /** The new session has its name. Now and then, this also frees what nothing needs any more. */
  async finish({ tookSnapshot = false } = {}): Promise<void> {
    this.#made = undefined;
    this[Symbol.dispose]();
    await sweepIfDue({ settings: this.settings, tookSnapshot });
  }

  [Symbol.dispose](): void {
    if (this.#made !== undefined) removeSnapshot(this.#made);
    this.#lock?.[Symbol.dispose]();
    this.#made = this.#lock = undefined;
  }

  async #keep(references: References, fork: Holder): Promise<Needs> {
    const { source } = this;
    const wants = await this.#wants(references);
    const needs = this.#needs(wants, wants.needsSource ? this.#archive(wants).id : undefined);
    appendToEditLog({
      event: "fork",
      agent: source.agent.name,
      session_id: source.id,
      source_path: source.path,
      source_time: latestTime(source),
      path: fork.path,
      fork_id: fork.id,
      fork_agent: fork.agent === source.agent ? undefined : fork.agent.name,
      needs,
    });
    return needs;
  }

  #archive({ sourceNeeds, ranges }: Wants): Snapshot {
    const { source } = this, wasThere = source.source.info && linkTo(source.source.info, source.id);
    const snapshot = archiveSession(source, sourceNeeds, ranges);
    // Without the lock, another fork may have come to need it by the time of a failure. A sweep finds it then.
    if (!wasThere && this.#lock) this.#made = snapshot.id;
    return snapshot;
  }

  #needs({ older, needsSource, history: wanted }: Wants, own: string | undefined): Needs {
    const history = wanted && { source: own!, ...wanted };
    const sources = new Set([...needsSource ? [own!] : [], ...older, ...history ? [history.source] : []]);
    this.archived = sources.size > 0;
    return { sources: [...sources], history };
  }

  async #wants(references: References): Promise<Wants> {
    const { source, settings } = this, sourceNeeds = needsOf(source) ?? await adoptSource(source, settings);
    const inherited = neededSnapshots(sourceNeeds.sources), ownTag = tagOf(source.id);
    const withTag = (tag: string): Snapshot[] => inherited.filter(({ session_id = "" }) => tagOf(session_id) === tag);
    const own = [...references.get(ownTag) ?? []], earlierStates = withTag(ownTag);
    const added = referencesAdded(this.plan).get(ownTag) ?? new Set();
    // After an edit in place, one tag stands for several states of a session.
    const isNew = (rest: string): boolean => {
      if (added.has(rest)) return true;
      if (isRange(rest)) return !earlierStates.some(({ ranges }) => ranges?.includes(rest));
      return !earlierStates.length || hasBlock(source, rest) || source.messages[parseInt(rest)]?.type === FORGOTTEN;
    };
    const older = [...references.keys()].flatMap(withTag).map(({ id }) => id);
    const unknown = new Map([...references].filter(([tag]) => tag !== ownTag && !withTag(tag).length));
    if (unknown.size) older.push(...await (await import("./adopt.ts")).keepReferenced(source, unknown, settings));
    const history = this.plan ? historyAfter(source, this.plan, sourceNeeds.history) : null;
    const needsSource = own.some(isNew) || (history !== null && !("source" in history));
    return { sourceNeeds, older, needsSource, ranges: own.filter(isRange).filter(isNew), history };
  }
}

/** Lines are not always in order, but their times have one form. */
function latestTime({ messages }: Session): string | undefined {
  let latest = "";
  for (const { timestamp } of messages) if (timestamp !== null && timestamp > latest) latest = timestamp;
  return Number.isNaN(Date.parse(latest)) ? undefined : latest;
}

/** Those in the calls of the logs that the plan adds. */
function referencesAdded(plan: Plan | undefined): References {
  const references: References = new Map();
  for (const { before, after } of plan?.changes.values() ?? []) {
    for (const addition of before.concat(after)) {
      if (addition.kind === "step") addReferences(references, addition.command);
    }
  }
  return references;
}

async function adoptSource(source: Session, settings: FolderSettings | undefined): Promise<Needs> {
  const references = heldReferences(source);
  if (!references.size) return { sources: [] };
  return await (await import("./adopt.ts")).adopt(source, references, settings);
}
