import { PareError } from "../../errors.ts";
import { asObject, type Json } from "../../jsonl/json.ts";
import { type Patches, patchJson, setTo } from "../../jsonl/walk_json.ts";
import { readRecord } from "../../model/bodies.ts";
import { plannedTokens } from "../../model/context_tokens.ts";
import type { ForkLine, ForkWriter } from "../../model/format.ts";
import { MISSING_RESULT } from "../../model/note.ts";
import { type Fork, isChanged, isRemoved, type Plan } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import { type Copies, copiesOf } from "./copies.ts";
import type { CodexMessage, Facts } from "./describe.ts";
import { editCompaction, editEvent, editRecord, mendRecord, removedIds } from "./edit_record.ts";
import { currentHome, defaultProvider, homeOf } from "./folders.ts";
import type { CodexSession } from "./link.ts";
import { itemOf, parts } from "./parts.ts";

type Patch = (line: string) => string;

const THREAD_ID = /("thread_?[iI]d"\s*:\s*")([\w-]{36})/g;

export class CodexWriter implements ForkWriter<Facts> {
  readonly header?: CodexMessage;
  readonly #copies: Copies["displayed"];
  readonly #resetUsage: Patch;
  readonly #removedIds: Set<unknown>;
  /** The responses that lost their reasoning. The API refuses their other items if those have ids. */
  readonly #lostReasoning = new Set<string | null>();
  /** Without its record of what it has told, Codex tells the model all of its context again. */
  readonly #retellsContext: boolean;
  /** The next line's, unless the file is of a generation that has none. */
  #ordinal?: number;
  #time: string;

  constructor(readonly session: CodexSession, readonly plan: Plan<Facts>, readonly fork: Fork) {
    const { messages, thread } = session;
    this.header = messages.find(({ facts }) => facts.kind === "header");
    const paginated = this.header?.facts.header?.paginated ?? messages.some(({ facts }) => facts.ordinal !== undefined);
    this.#ordinal = paginated ? 0 : undefined;
    this.#time = fork.time;
    this.#copies = copiesOf(session).displayed;
    this.#resetUsage = usageReset(session, plan);
    this.#removedIds = removedIds(session, plan);
    this.#retellsContext = thread.some((line) =>
      line.fixed && line.blocks.some(({ kind, use }, at) => kind === "injected" && !use && isChanged(plan, line, at))
    );
  }

  *opening(): Iterable<ForkLine<Facts>> {
    const missing = this.session.linkFaults.find(({ code }) => code === "missing-base");
    if (missing) {
      throw new PareError("missing-base", missing.message, "Restore that file: a fork would lack its turns.");
    }
    const { header, session } = this, payload = { history_mode: this.#ordinal === undefined ? undefined : "paginated" };
    const record = forkHeader(header ? readRecord(session, header) : { payload }, session, this.fork);
    yield { record: this.#numbered(record), from: header };
  }

  *survivor(line: CodexMessage): Iterable<ForkLine<Facts>> {
    this.#time = line.timestamp ?? this.#time;
    if (line === this.header || this.#isObsolete(line)) return;
    const record = this.#rewritten(line), patch = this.#patchFor(line);
    yield record ? { record: this.#numbered(record), from: line, patch } : this.#kept(line, patch);
    if (record && line.facts.bare) yield* this.#eventsFor(line, record);
    for (const callId of this.plan.changes.get(line.index)?.unanswered ?? []) yield this.#answer(line, callId);
  }

  dropped(line: CodexMessage): void {
    this.#time = line.timestamp ?? this.#time;
    if (line.blocks[0]?.kind === "thinking") this.#lostReasoning.add(line.response);
  }

  added(records: readonly Json[]): Iterable<ForkLine<Facts>> {
    return records.map((record) => ({ record: this.#numbered(record) }));
  }

  #isObsolete(line: CodexMessage): boolean {
    const { facts: { kind, bare }, blocks } = line;
    if (kind === "context") return blocks.length > 0 && blocks.every((_, at) => isRemoved(this.plan, line, at));
    return kind === "world" ? this.#retellsContext : kind === "other" && Boolean(bare);
  }

  /** Codex restores only the settings that name the thread itself, and otherwise resumes with its default sandbox. */
  #patchFor({ facts: { kind, name } }: CodexMessage): Patch | undefined {
    if (name === "token_count") return this.#resetUsage;
    if (kind !== "setting" && kind !== "compaction") return undefined;
    return (text) => text.replace(THREAD_ID, (all, key, id) => id === this.session.id ? key + this.fork.id : all);
  }

  #kept(line: CodexMessage, patch?: Patch): ForkLine<Facts> {
    const ordinal = this.#nextOrdinal();
    if (ordinal === undefined || ordinal === line.facts.ordinal) return { kept: line, patch };
    const patches = new Map([["ordinal", setTo(ordinal)]]);
    return { kept: line, patch: (text) => patchJson(patch ? patch(text) : text, patches) };
  }

  /** The line's new record, or undefined if it stays as it is. It is parsed only if there is something to do. */
  #rewritten(line: CodexMessage): Json | undefined {
    const { session, plan } = this, change = plan.changes.get(line.index), { kind, bare, ordinal } = line.facts;
    // Codex repeats a thread's header to update it.
    if (kind === "header" && line.id === this.header!.id) {
      return forkHeader(readRecord(session, line), session, this.fork);
    }
    let record: Json | undefined;
    const read = (): Json => record ??= readRecord(session, line);
    if (bare) record = { timestamp: this.#time, type: "response_item", payload: read() };
    if (ordinal === undefined && this.#ordinal !== undefined) read();
    if (change?.fixes.includes("missing-timestamp")) read().timestamp = this.#time;
    if (line.id !== null && line.role === "assistant" && this.#lostReasoning.has(line.response)) {
      delete itemOf(read())!.id;
    }
    if (change?.fixes.length && line.blocks.length) mendRecord(read(), change);
    if (change?.blocks.size) {
      for (const { id } of editRecord(read(), change.blocks)) {
        if (id) this.#removedIds.add(id);
      }
    }
    const original = this.#copies.get(line)?.find((one) => one.blocks.some((_, at) => isChanged(plan, one, at)));
    if (original) editEvent(session, plan, line, asObject(read().payload), original);
    if (line.type !== "compacted" || !this.#removedIds.size) return record;
    const wasChanged = record !== undefined;
    const isChangedNow = editCompaction(session, line, asObject(read().payload), this.#removedIds);
    return wasChanged || isChangedNow ? record : undefined;
  }

  /** The first format has no events, and Codex shows nothing else. */
  *#eventsFor({ facts, blocks }: CodexMessage, record: Json): Iterable<ForkLine<Facts>> {
    const type = facts.kind === "prompt" ? "user_message" : blocks[0]?.kind === "answer" ? "agent_message" : undefined;
    const message = parts(record).map(({ text }) => text).join("");
    if (type) yield this.#added({ type, message: message.toWellFormed() }, "event_msg");
  }

  #answer(line: CodexMessage, call_id: string): ForkLine<Facts> {
    const calls = parts(readRecord(this.session, line)).filter(({ kind }) => kind === "call");
    const { type } = (calls.find(({ callId }) => callId === call_id) ?? calls[0]).item;
    if (type === "tool_search_call") {
      return this.#added({ type: "tool_search_output", call_id, status: "completed", execution: "client", tools: [] });
    }
    const answer = type === "custom_tool_call" ? "custom_tool_call_output" : "function_call_output";
    return this.#added({ type: answer, call_id, output: MISSING_RESULT });
  }

  #added(payload: Json, type = "response_item"): ForkLine<Facts> {
    return { record: this.#numbered({ timestamp: this.#time, type, payload }) };
  }

  #numbered({ timestamp, ordinal, ...rest }: Json): Json {
    return { timestamp, ordinal: this.#nextOrdinal() ?? ordinal, ...rest };
  }

  #nextOrdinal(): number | undefined {
    return this.#ordinal === undefined ? undefined : this.#ordinal++;
  }
}

/**
 * Lowers a `token_count` line's claim to the size of the fork. Codex takes the context size from the last such line,
 * or from an earlier one after a backtrack, and would compact the fork at once.
 */
function usageReset(session: Session, plan: Plan): (line: string) => string {
  const size = plannedTokens(session, plan, session.thread);
  const lower = (usage: string): string =>
    usage.replace(/(_tokens"\s*:\s*)(\d+)/g, (_, key: string, count: string) => key + Math.min(Number(count), size));
  const patches: Patches = new Map([["payload", new Map([["info", new Map([["last_token_usage", lower]])]])]]);
  return (line) => patchJson(line, patches);
}

/** What ties a rollout to another file, or to the agent that started it. A fork stands by itself. */
const TIES = [
  "history_base",
  "forked_from_ordinal_exclusive",
  "parent_thread_id",
  "subagent_history_start_ordinal",
  "agent_nickname",
  "agent_role",
  "agent_path",
];

/** The fork's `session_meta` record, from the source's header in any generation, or from what is known of a lost one. */
function forkHeader(record: Json, { id, path, about }: Session, fork: Fork): Json {
  const bare = record.payload === undefined;
  const payload: Json = {
    ...bare ? record : asObject(record.payload),
    id: fork.id,
    timestamp: fork.time,
    pare: { origin: id, forked_at: fork.time, title: fork.title },
  };
  for (const field of TIES) delete payload[field];
  if (about.id !== undefined) payload.forked_from_id = id;
  if ("session_id" in payload) payload.session_id = fork.id;
  if (about.subagent) Object.assign(payload, { source: "cli", thread_source: "user" });
  const required = { cwd: about.cwd ?? "/", originator: "codex_cli_rs", cli_version: "0.0.0", source: "cli" };
  for (const [field, value] of Object.entries(required)) payload[field] ??= value;
  payload.model_provider ??= defaultProvider(homeOf(path) ?? currentHome());
  return { ...bare ? {} : record, timestamp: record.timestamp ?? fork.time, type: "session_meta", payload };
}
