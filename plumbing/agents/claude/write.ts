import { asObject, isObject, type Json } from "../../jsonl/json.ts";
import { type Patches, patchJson, setTo } from "../../jsonl/patch_json.ts";
import type { Fork, ForkLine } from "../../model/agent.ts";
import { readRecord } from "../../model/bodies.ts";
import { MISSING_OPENING, MISSING_RESULT } from "../../model/note.ts";
import { isDropped, isRemoved, type Plan } from "../../model/plan.ts";
import type { Message, Session } from "../../model/session.ts";
import { derivedHex, heirFinder } from "../shared/tree.ts";
import { type Facts, isChained } from "./describe.ts";
import { editRecord } from "./edit_record.ts";
import { linksOf } from "./link.ts";
import { preservedLines } from "./thread.ts";
import { resetUsage, usageClaim } from "./usage.ts";

type Line = Message<Facts>;

export function* write(session: Session<Facts>, plan: Plan<Facts>, fork: Fork): Iterable<ForkLine<Facts>> {
  const writer = new LineWriter(session, plan, fork);
  const origin = fork.inPlace ? session.about.origin : session.id;
  if (origin) {
    yield { record: { type: "cc-session-fork", origin, forked_at: fork.inPlace ? session.about.forkedAt : fork.time } };
  }
  for (const line of plan.sequence) {
    const change = plan.changes.get(line.index);
    if (!change?.dropped) yield* writer.survivor(line);
    if (change?.note) yield writer.added(line, "note", change.note, writer.previous);
  }
  const leafUuid = buriedLeaf(session, plan)?.id;
  if (leafUuid) yield { record: { type: "last-prompt", leafUuid, sessionId: fork.id } };
  if (fork.title) yield { record: { type: "custom-title", customTitle: fork.title, sessionId: fork.id } };
}

/** The leaf, if one of its ancestors stands after it in the file. After a compaction, the client would stop at that one. */
function buriedLeaf({ messages, thread }: Session<Facts>, plan: Plan<Facts>): Line | undefined {
  if (plan.flat) return undefined;
  const { path } = linksOf(messages).thread;
  const survivors = thread.filter((line) => path.has(line) && !isDropped(plan, line)), leaf = survivors.at(-1);
  return survivors.some(({ index }) => index > leaf!.index) ? leaf : undefined;
}

/**
 * The client moves an attachment up to the last response or result. These are the queued prompts that would pass the
 * prompt before them, since the steps in between are gone.
 */
function exposedPrompts({ thread }: Session<Facts>, plan: Plan<Facts>): Set<Line> {
  const exposed = new Set<Line>();
  let stepGone = false, afterUser = false;
  for (const line of thread) {
    const { role, type, blocks } = line, stops = role === "assistant" || blocks[0]?.kind === "result";
    if (role !== "system") {
      const stays = !isDropped(plan, line);
      const holds = role === "assistant" ||
        blocks.some(({ kind }, at) => kind === "result" && !isRemoved(plan, line, at));
      stepGone = stops && !(stays && holds);
      if (stays) afterUser = !holds;
    } else if (stepGone && afterUser && type === "attachment" && blocks.some(({ kind }) => kind === "prompt")) {
      exposed.add(line);
      afterUser = isDropped(plan, line);
    }
  }
  return exposed;
}

class LineWriter {
  /** The id of the last chain line written. */
  previous: string | null = null;
  /** For a line that gained neighbours, the ids that now stand in its place. */
  readonly #grown = new Map<string, string[]>();
  readonly #patches: Map<string, ((value: string) => string) | Patches>;
  readonly #claim: ReturnType<typeof usageClaim>;
  /** What `#patches` put into the line at hand. */
  #parentId: string | null = null;
  #tokens = 0;
  #envelope?: Json;
  readonly #exposed: ReadonlySet<Line>;

  constructor(readonly session: Session<Facts>, readonly plan: Plan<Facts>, readonly fork: Fork) {
    const renamed = setTo(fork.id), source = JSON.stringify(session.id);
    this.#claim = usageClaim(session, plan);
    this.#exposed = exposedPrompts(session, plan);
    this.#patches = new Map<string, ((value: string) => string) | Patches>([
      ["sessionId", renamed],
      ["session_id", (value): string => value === source ? renamed() : value],
      ["parentUuid", (): string => JSON.stringify(this.#parentId)],
      ["message", new Map([["usage", (usage): string => resetUsage(usage, this.#tokens)]])],
    ]);
    // The client resumes no sidechain, and the fork of a subagent's session is a session of its own.
    if (session.about.subagent) this.#patches.set("isSidechain", setTo(false));
  }

  *survivor(line: Line): Iterable<ForkLine<Facts>> {
    const change = this.plan.changes.get(line.index), ids = [line.id ?? ""];
    let parentId = change?.parentId === undefined ? line.parentId : change.parentId;
    if (this.plan.flat && line.id !== null) parentId = this.previous;
    if (change?.fixes.includes("assistant-first")) {
      yield this.added(line, "opening", MISSING_OPENING, parentId);
      ids.unshift(parentId = this.previous!);
    }
    if (this.#exposed.has(line)) {
      yield this.#barrier(line, parentId);
      ids.unshift(parentId = this.previous!);
    }
    yield this.#rewritten(line, parentId);
    if (isChained(line)) this.previous = line.id;
    if (change?.unanswered.length) {
      const answer = (id: string): Json => ({
        type: "tool_result",
        tool_use_id: id,
        content: MISSING_RESULT,
        is_error: true,
      });
      yield this.added(line, "results", change.unanswered.map(answer), line.id);
      ids.push(this.previous!);
    }
    if (ids.length > 1) this.#grown.set(line.id ?? "", ids);
  }

  /** A user line of pare's own, stamped like the line that it stands beside. */
  added(
    beside: Line,
    purpose: string,
    content: string | Json[],
    parentUuid: string | null,
  ): ForkLine<Facts> & { record: Json } {
    const hex = derivedHex([this.session.id, beside.id ?? "", purpose], beside.index, 30);
    this.previous = hex.replace(/(.{8})(.{4})(.{3})(.{3})/, "$1-$2-4$3-8$4-");
    const { userType, entrypoint, cwd, version, gitBranch } = this.#envelope ??= readRecord(this.session, beside);
    const record = {
      parentUuid,
      isSidechain: beside.facts.sidechain ?? false,
      type: "user",
      message: { role: "user", content },
      isMeta: typeof content === "string" || undefined,
      uuid: this.previous,
      timestamp: beside.timestamp ?? undefined,
      userType,
      entrypoint,
      cwd,
      sessionId: this.fork.id,
      version,
      gitBranch,
    };
    return { record, patch: this.#patcher(parentUuid) };
  }

  /** One of the client's own error lines, which is never sent, keeps a queued prompt behind the prompt before it. */
  #barrier(queued: Line, parentId: string | null): ForkLine<Facts> {
    const line = this.added(queued, "barrier", [], parentId);
    const content = [{ type: "text", text: "No response requested." }], usage = { input_tokens: 0, output_tokens: 0 };
    const message = { id: this.previous, role: "assistant", model: "<synthetic>", content, usage };
    Object.assign(line.record, { type: "assistant", isApiErrorMessage: true, message });
    return line;
  }

  #patcher(parentId: string | null, tokens = 0): (text: string) => string {
    return (text) => {
      this.#parentId = parentId;
      this.#tokens = tokens;
      return patchJson(text, this.#patches);
    };
  }

  #rewritten(line: Line, parentId: string | null): ForkLine<Facts> {
    const change = this.plan.changes.get(line.index),
      patch = this.#patcher(parentId, line === this.#claim?.line ? this.#claim.tokens : 0);
    // A line without a `parentUuid` member has nothing to patch.
    const gainsParent = line.parentId === null && parentId !== null;
    if (!change?.blocks.size && !change?.fixes.length && !line.facts.preserved && !gainsParent) {
      return { kept: line, patch, becomes: parentId === line.parentId ? undefined : { parentId } };
    }
    const record = readRecord(this.session, line);
    if (change) editRecord(record, change);
    if (line.facts.preserved) this.#updatePreserved(line, asObject(record.compactMetadata));
    if (line.id !== null) record.parentUuid = parentId;
    return { record, from: line, patch };
  }

  /** If one listed line is missing, the client drops them all. A flat fork has them in its chain, and lists none. */
  #updatePreserved(boundary: Line, metadata: Json): void {
    const { chain } = linksOf(this.session.messages), { ids } = chain, heirOf = heirFinder(this.plan, ids);
    const { lines, whole } = preservedLines(boundary, chain),
      thread = new Set(boundary === chain.boundary ? this.session.thread : lines);
    const remaining = (list: readonly unknown[]): string[] =>
      list.filter((id) => typeof id === "string").flatMap((id) => {
        const line = ids.get(id);
        return !line || isDropped(this.plan, line) ? [] : this.#grown.get(id) ?? [id];
      });
    const kept = this.plan.flat ? [] : remaining(lines.filter((line) => thread.has(line)).map(({ id }) => id));
    // A list needs no links between its lines, which a broken segment lacks.
    if (!whole) metadata.preservedMessages ??= {};
    const { preservedMessages: list, preservedSegment: segment } = metadata;
    if (!kept.length) {
      delete metadata.preservedMessages;
      delete metadata.preservedSegment;
      return;
    }
    const anchorUuid = heirOf(boundary.facts.preserved?.anchor ?? null) ?? boundary.id;
    if (isObject(segment)) Object.assign(segment, { headUuid: kept[0], anchorUuid, tailUuid: kept.at(-1) });
    if (!isObject(list)) return;
    Object.assign(list, { anchorUuid, uuids: kept });
    if (Array.isArray(list.allUuids)) list.allUuids = remaining(list.allUuids);
  }
}
