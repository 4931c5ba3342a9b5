import { asObject, isObject, type Json } from "../../jsonl/json.ts";
import { type Patches, patchJson, setTo } from "../../jsonl/walk_json.ts";
import { readRecord } from "../../model/bodies.ts";
import { plannedTokens } from "../../model/context_tokens.ts";
import type { ForkLine, ForkWriter, Stamp } from "../../model/format.ts";
import { MISSING_RESULT } from "../../model/note.ts";
import { type Fork, isDropped, isRemoved, type Plan, plannedParent } from "../../model/plan.ts";
import { seedBeside } from "../shared/ids.ts";
import { originOfFork } from "../shared/origin.ts";
import { survivingAncestors } from "../shared/parents.ts";
import { preservedLines } from "./chain.ts";
import { assistantRecord, userRecord } from "./compose.ts";
import { type ClaudeMessage, type Facts, isChained, isResponse } from "./describe.ts";
import { editRecord } from "./edit_record.ts";
import { envelopePatches } from "./envelope.ts";
import type { ClaudeSession } from "./link.ts";

type Lines = Iterable<ForkLine<Facts>>;

export class ClaudeWriter implements ForkWriter<Facts> {
  /** The id of the last chain line written. */
  #previous: string | null = null;
  /** For a line that has gained neighbours, the ids that now stand in its place, in order. */
  readonly #idsInPlace = new Map<ClaudeMessage, string[]>();
  readonly #claim?: UsageClaim;
  /** The prompts that need a barrier before them. */
  readonly #moving: ReadonlySet<ClaudeMessage>;
  readonly #envelopeFor: ReturnType<typeof envelopePatches>;
  /** A record of the source, whose version and folder the added ones copy. */
  #sample?: Json;

  constructor(readonly session: ClaudeSession, readonly plan: Plan<Facts>, readonly fork: Fork) {
    this.#claim = usageClaim(session, plan);
    this.#moving = promptsThatWouldMove(session, plan);
    this.#envelopeFor = envelopePatches(session.id, fork.id);
  }

  *opening(): Lines {
    const { origin, forked_at } = originOfFork(this.session, this.fork);
    if (origin) yield { record: { type: "cc-session-fork", origin, forked_at } };
  }

  *survivor(line: ClaudeMessage): Lines {
    if (this.#moving.has(line)) yield* this.added([this.#barrier(line)], line, "before");
    yield this.#rewritten(line, this.#parentOf(line));
    if (isChained(line)) this.#previous = line.id;
    this.#idsInPlace.get(line)?.push(line.id ?? "");
    const unanswered = this.plan.changes.get(line.index)?.unanswered;
    if (unanswered?.length) yield* this.added([this.#errorResults(line, unanswered)], line, "after");
  }

  *added(records: readonly Json[], host: ClaudeMessage, side: "before" | "after"): Lines {
    const { userType, entrypoint, cwd, version, gitBranch } = this.#sample ??= readRecord(this.session, host);
    const envelope = { userType, entrypoint, cwd, sessionId: this.fork.id, version, gitBranch };
    for (const record of records) {
      const parentUuid = side === "before" ? this.#parentOf(host) : this.#previous;
      this.#previous = String(record.uuid);
      this.#idsInPlace.getOrInsert(host, side === "before" ? [] : [host.id ?? ""]).push(this.#previous);
      const isSidechain = host.facts.sidechain === true && !this.session.about.subagent;
      yield { record: { parentUuid, isSidechain, ...record, ...envelope } };
    }
  }

  *closing(): Lines {
    const { id: sessionId, title } = this.fork, leaf = leafNeedingPointer(this.session, this.plan);
    const leafUuid = leaf && (this.#idsInPlace.get(leaf)?.at(-1) ?? leaf.id);
    if (leafUuid) yield { record: { type: "last-prompt", leafUuid, sessionId } };
    if (title) yield { record: { type: "custom-title", customTitle: title, sessionId } };
  }

  /** What the next line at this place follows: one that was added before `line`, or else the parent of `line`. */
  #parentOf(line: ClaudeMessage): string | null {
    if (this.#idsInPlace.has(line) || (this.plan.flat && line.id !== null)) return this.#previous;
    return plannedParent(this.plan, line);
  }

  #stamp(beside: ClaudeMessage, purpose: string): Stamp {
    return { seed: seedBeside(this.session, beside, purpose), time: beside.timestamp ?? this.fork.time };
  }

  #errorResults(response: ClaudeMessage, callIds: readonly string[]): Json {
    const results = callIds.map((id) => ({
      type: "tool_result",
      tool_use_id: id,
      content: MISSING_RESULT,
      is_error: true,
    }));
    return userRecord(results, this.#stamp(response, "results"));
  }

  /** One of the client's own error lines, which is never sent, keeps a queued prompt behind the prompt before it. */
  #barrier(queued: ClaudeMessage): Json {
    const record = assistantRecord({ type: "text", text: "No response requested." }, this.#stamp(queued, "barrier"));
    return { ...record, isApiErrorMessage: true };
  }

  #rewritten(line: ClaudeMessage, parentId: string | null): ForkLine<Facts> {
    const change = this.plan.changes.get(line.index);
    const patchEnvelope = this.#envelopeFor(parentId, line === this.#claim?.line ? this.#claim.tokens : 0);
    const patch = this.session.about.subagent ? leaveSidechain : undefined;
    // A line without a `parentUuid` member has nothing to patch.
    const gainsParent = line.parentId === null && parentId !== null;
    const isEdited = Boolean(change?.blocks.size || change?.fixes.length);
    if (!isEdited && line.facts.kind !== "boundary" && !gainsParent) return { kept: line, patchEnvelope, patch };
    const record = readRecord(this.session, line);
    if (change) editRecord(record, change);
    this.#editBoundary(line, record);
    if (line.id !== null) record.parentUuid = parentId;
    return { record, from: line, patchEnvelope, patch };
  }

  /** Makes the record of a compaction's boundary name only lines that the fork has. */
  #editBoundary(boundary: ClaudeMessage, record: Json): void {
    if (boundary.facts.preserved) this.#editPreserved(boundary, asObject(record.compactMetadata));
    // It names the line before it for the sake of viewers. A flat fork has no such line.
    const before = record.logicalParentUuid;
    if (typeof before !== "string") return;
    const survivor = this.plan.flat ? null : survivingAncestors(this.plan, this.session.links.chain.ids)(before);
    if (survivor === null) delete record.logicalParentUuid;
    else record.logicalParentUuid = survivor;
  }

  /** If one listed line is missing, the client drops them all. A flat fork has them in its chain, and lists none. */
  #editPreserved(boundary: ClaudeMessage, metadata: Json): void {
    const { session: { thread, links: { chain } }, plan } = this, { lines, whole } = preservedLines(boundary, chain);
    // The user may have rewound into what the latest compaction preserved. Going on from the last line undoes that.
    const undoesRewind = plan.changes.values().some(({ fixes }) => fixes.includes("leaf-behind"));
    const standing = new Set(boundary === chain.boundary && !undoesRewind ? thread : lines);
    const kept = plan.flat ? [] : lines.filter((line) => standing.has(line)).flatMap(({ id }) => this.#idsInFork(id));
    if (!kept.length) {
      delete metadata.preservedMessages;
      delete metadata.preservedSegment;
      return;
    }
    // A list needs no links between its lines, which a broken segment lacks.
    if (!whole) metadata.preservedMessages ??= {};
    const { preservedMessages: list, preservedSegment: segment } = metadata;
    const anchorUuid = survivingAncestors(plan, chain.ids)(boundary.facts.preserved?.anchor ?? null) ?? boundary.id;
    if (isObject(segment)) Object.assign(segment, { headUuid: kept[0], anchorUuid, tailUuid: kept.at(-1) });
    if (!isObject(list)) return;
    Object.assign(list, { anchorUuid, uuids: kept });
    if (Array.isArray(list.allUuids)) list.allUuids = list.allUuids.flatMap((id) => this.#idsInFork(id));
  }

  /** The ids that stand in the fork for a line of its source: none if it goes, and several if it has gained neighbours. */
  #idsInFork(id: unknown): readonly string[] {
    const line = typeof id === "string" ? this.session.links.chain.ids.get(id) : undefined;
    if (!line || isDropped(this.plan, line)) return [];
    return this.#idsInPlace.get(line) ?? [String(id)];
  }
}

const NO_SIDECHAIN: Patches = new Map([["isSidechain", setTo(false)]]);

/** The client resumes no sidechain, and the fork of a subagent's session is a session of its own. */
function leaveSidechain(line: string): string {
  return patchJson(line, NO_SIDECHAIN);
}

/** The leaf, if the client would stop at a later line of the file: one of its ancestors, or an abandoned compaction. */
function leafNeedingPointer({ links, thread }: ClaudeSession, plan: Plan<Facts>): ClaudeMessage | undefined {
  if (plan.flat) return undefined;
  const survivors = thread.filter((line) => links.branch.onPath.has(line) && !isDropped(plan, line));
  const leaf = survivors.at(-1), last = links.chain.lines.findLast((line) => !isDropped(plan, line));
  const endsAbandoned = last?.facts.kind === "boundary" && !last.live;
  return endsAbandoned || survivors.some(({ index }) => index > leaf!.index) ? leaf : undefined;
}

/**
 * The client moves an attachment up until it meets a response or a result. These are the queued prompts that would so
 * pass the prompt before them, because the steps in between are gone.
 */
function promptsThatWouldMove({ thread }: ClaudeSession, plan: Plan<Facts>): Set<ClaudeMessage> {
  const moving = new Set<ClaudeMessage>();
  // The message before this one stopped attachments in the source, and does not in the fork.
  let lostStop = false;
  // In the fork, the last message so far is one that an attachment would pass.
  let passable = false;
  for (const line of thread) {
    const { role, type, blocks } = line, stays = !isDropped(plan, line);
    if (role !== "system") {
      const stopped = role === "assistant" || blocks[0]?.kind === "result";
      const keepsResult = blocks.some(({ kind }, at) => kind === "result" && !isRemoved(plan, line, at));
      const stops = stays && (role === "assistant" || keepsResult);
      lostStop = stopped && !stops;
      if (stays) passable = !stops;
    } else if (lostStop && passable && type === "attachment" && blocks.some(({ kind }) => kind === "prompt")) {
      moving.add(line);
      passable = !stays;
    }
    if (plan.changes.get(line.index)?.after.at(-1)?.kind === "step") passable = false;
  }
  return moving;
}

/** Without counters the client guesses from the content, and can guess double. From this size, that could make it compact. */
const GUESSES_TOO_HIGH = 80_000;
/** About what the system prompt and the tools add. */
const SET_UP_TOKENS = 15_000;

interface UsageClaim {
  readonly line: ClaudeMessage;
  readonly tokens: number;
}

/** For a large fork, the last response and the size that it should claim. All others claim nothing. */
function usageClaim(session: ClaudeSession, plan: Plan<Facts>): UsageClaim | undefined {
  const { thread, about } = session;
  const at = thread.findLastIndex((line) => isResponse(line) && !isDropped(plan, line));
  const tokens = plannedTokens(session, plan, thread.slice(0, at + 1));
  if (tokens < GUESSES_TOO_HIGH) return undefined;
  return {
    line: thread[at],
    tokens: Math.min(tokens + SET_UP_TOKENS, Math.max(about.usage ?? Infinity, GUESSES_TOO_HIGH)),
  };
}
