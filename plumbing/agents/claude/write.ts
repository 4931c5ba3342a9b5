import { asObject, isObject, type Json } from "../../jsonl/json.ts";
import { type Patches, patchJson, setTo } from "../../jsonl/patch_json.ts";
import { readRecord } from "../../model/bodies.ts";
import type { ForkLine, ForkWriter, Stamp } from "../../model/format.ts";
import { MISSING_RESULT } from "../../model/note.ts";
import { type Fork, isDropped, isRemoved, type Plan } from "../../model/plan.ts";
import { seedBeside } from "../shared/ids.ts";
import { originOfFork } from "../shared/origin.ts";
import { survivingAncestors } from "../shared/parents.ts";
import { assistantRecord, userRecord } from "./compose.ts";
import { type ClaudeMessage, type Facts, isChained } from "./describe.ts";
import { editRecord } from "./edit_record.ts";
import type { ClaudeSession } from "./link.ts";
import { preservedLines } from "./thread.ts";
import { resetUsage, type UsageClaim, usageClaim } from "./usage.ts";

type Lines = Iterable<ForkLine<Facts>>;

export class ClaudeWriter implements ForkWriter<Facts> {
  /** The id of the last chain line written. */
  #previous: string | null = null;
  /** For a line that has gained neighbours, the ids that now stand in its place, in order. */
  readonly #grown = new Map<ClaudeMessage, string[]>();
  readonly #claim?: UsageClaim;
  readonly #exposed: ReadonlySet<ClaudeMessage>;
  readonly #patches: Map<string, ((value: string) => string) | Patches>;
  /** What `#patches` put into the line that is being patched. One map serves all lines. */
  #patched = { parentId: null as string | null, tokens: 0 };
  /** A record of the source, whose version and folder the added ones copy. */
  #sample?: Json;

  constructor(readonly session: ClaudeSession, readonly plan: Plan<Facts>, readonly fork: Fork) {
    const renamed = setTo(fork.id), source = JSON.stringify(session.id);
    this.#claim = usageClaim(session, plan);
    this.#exposed = exposedPrompts(session, plan);
    this.#patches = new Map<string, ((value: string) => string) | Patches>([
      ["sessionId", renamed],
      ["session_id", (value): string => value === source ? renamed() : value],
      ["parentUuid", (): string => JSON.stringify(this.#patched.parentId)],
      ["message", new Map([["usage", (usage): string => resetUsage(usage, this.#patched.tokens)]])],
    ]);
    // The client resumes no sidechain, and the fork of a subagent's session is a session of its own.
    if (session.about.subagent) this.#patches.set("isSidechain", setTo(false));
  }

  *opening(): Lines {
    const { origin, forked_at } = originOfFork(this.session, this.fork);
    if (origin) yield { record: { type: "cc-session-fork", origin, forked_at } };
  }

  *survivor(line: ClaudeMessage): Lines {
    if (this.#exposed.has(line)) yield* this.added([this.#barrier(line)], line, "before");
    yield this.#rewritten(line, this.#parentOf(line));
    if (isChained(line)) this.#previous = line.id;
    this.#grown.get(line)?.push(line.id ?? "");
    const unanswered = this.plan.changes.get(line.index)?.unanswered;
    if (unanswered?.length) yield* this.added([this.#errorResults(line, unanswered)], line, "after");
  }

  *added(records: readonly Json[], host: ClaudeMessage, side: "before" | "after"): Lines {
    const { userType, entrypoint, cwd, version, gitBranch } = this.#sample ??= readRecord(this.session, host);
    const envelope = { userType, entrypoint, cwd, sessionId: this.fork.id, version, gitBranch };
    for (const record of records) {
      const parentUuid = side === "before" ? this.#parentOf(host) : this.#previous;
      const ids = this.#grown.get(host) ?? (side === "before" ? [] : [host.id ?? ""]);
      this.#previous = String(record.uuid);
      this.#grown.set(host, [...ids, this.#previous]);
      const isSidechain = host.facts.sidechain ?? false;
      yield { record: { parentUuid, isSidechain, ...record, ...envelope }, patch: this.#patcher(parentUuid) };
    }
  }

  *closing(): Lines {
    const { id: sessionId, title } = this.fork, leaf = buriedLeaf(this.session, this.plan);
    const leafUuid = leaf && (this.#grown.get(leaf)?.at(-1) ?? leaf.id);
    if (leafUuid) yield { record: { type: "last-prompt", leafUuid, sessionId } };
    if (title) yield { record: { type: "custom-title", customTitle: title, sessionId } };
  }

  /** What the next line at this place follows: one that was added before `line`, or else the parent of `line`. */
  #parentOf(line: ClaudeMessage): string | null {
    if (this.#grown.has(line) || (this.plan.flat && line.id !== null)) return this.#previous;
    const relinked = this.plan.changes.get(line.index)?.parentId;
    return relinked === undefined ? line.parentId : relinked;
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

  #patcher(parentId: string | null, tokens = 0): (text: string) => string {
    return (text) => {
      this.#patched = { parentId, tokens };
      return patchJson(text, this.#patches);
    };
  }

  #rewritten(line: ClaudeMessage, parentId: string | null): ForkLine<Facts> {
    const change = this.plan.changes.get(line.index);
    const patch = this.#patcher(parentId, line === this.#claim?.line ? this.#claim.tokens : 0);
    // A line without a `parentUuid` member has nothing to patch.
    const gainsParent = line.parentId === null && parentId !== null;
    const isEdited = Boolean(change?.blocks.size || change?.fixes.length);
    if (!isEdited && line.facts.kind !== "boundary" && !gainsParent) return { kept: line, patch, parentId };
    const record = readRecord(this.session, line);
    if (change) editRecord(record, change);
    if (line.facts.preserved) this.#updatePreserved(line, asObject(record.compactMetadata));
    if (typeof record.logicalParentUuid === "string") this.#updateLogicalParent(record, record.logicalParentUuid);
    if (line.id !== null) record.parentUuid = parentId;
    return { record, from: line, patch };
  }

  /** A boundary names the line before it for the sake of viewers. A flat fork has no such line. */
  #updateLogicalParent(record: Json, id: string): void {
    const { plan } = this, survivor = plan.flat ? null : survivingAncestors(plan, this.session.links.chain.ids)(id);
    if (survivor === null) delete record.logicalParentUuid;
    else record.logicalParentUuid = survivor;
  }

  /** The ids that stand in the fork for these ids of the source. */
  #remaining(list: readonly unknown[]): string[] {
    return list.flatMap((id) => {
      const line = typeof id === "string" ? this.session.links.chain.ids.get(id) : undefined;
      if (!line || isDropped(this.plan, line)) return [];
      return this.#grown.get(line) ?? [String(id)];
    });
  }

  /** If one listed line is missing, the client drops them all. A flat fork has them in its chain, and lists none. */
  #updatePreserved(boundary: ClaudeMessage, metadata: Json): void {
    const { session, plan } = this, { chain } = session.links;
    const { lines, whole } = preservedLines(boundary, chain);
    // The user may have rewound into what the latest compaction preserved. Going on from the last line undoes that.
    const repointed = plan.changes.values().some(({ fixes }) => fixes.includes("leaf-behind"));
    const standing = new Set(boundary === chain.boundary && !repointed ? session.thread : lines);
    const kept = plan.flat ? [] : this.#remaining(lines.filter((line) => standing.has(line)).map(({ id }) => id));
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
    if (Array.isArray(list.allUuids)) list.allUuids = this.#remaining(list.allUuids);
  }
}

/** The leaf, if the client would stop at a later line of the file: one of its ancestors, or an abandoned compaction. */
function buriedLeaf({ links, thread }: ClaudeSession, plan: Plan<Facts>): ClaudeMessage | undefined {
  if (plan.flat) return undefined;
  const survivors = thread.filter((line) => links.thread.path.has(line) && !isDropped(plan, line));
  const leaf = survivors.at(-1), last = links.chain.lines.findLast((line) => !isDropped(plan, line));
  const endsAbandoned = last?.facts.kind === "boundary" && !last.live;
  return endsAbandoned || survivors.some(({ index }) => index > leaf!.index) ? leaf : undefined;
}

/**
 * The client moves an attachment up until it meets a response or a result. These are the queued prompts that would so
 * pass the prompt before them, because the steps in between are gone.
 */
function exposedPrompts({ thread }: ClaudeSession, plan: Plan<Facts>): Set<ClaudeMessage> {
  const exposed = new Set<ClaudeMessage>();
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
      exposed.add(line);
      passable = !stays;
    }
    if (plan.changes.get(line.index)?.after.at(-1)?.kind === "step") passable = false;
  }
  return exposed;
}
