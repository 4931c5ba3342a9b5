import { asObject, type Json } from "../../jsonl/json.ts";
import { type Patches, patchJson, setTo } from "../../jsonl/walk_json.ts";
import { readRecord } from "../../model/bodies.ts";
import type { ForkLine, ForkWriter } from "../../model/format.ts";
import { MISSING_RESULT } from "../../model/note.ts";
import { type Fork, hasFix, isDropped, type Plan, plannedParent } from "../../model/plan.ts";
import { unpacked, withoutRetelling } from "./carriers.ts";
import { messageRecord, textNode } from "./compose.ts";
import type { Facts, PiMessage } from "./describe.ts";
import { editRecord } from "./edit_record.ts";
import type { PiSession } from "./link.ts";
import { bodyOf, nodesOf } from "./parts.ts";
import { addedId, idOf, rootId } from "./relinks.ts";
import { namedEntry } from "./window.ts";

type Lines = Iterable<ForkLine<Facts>>;

/** Pi takes the context size from the latest counters that are not zero, and would compact the fork at once. */
const NO_TOKENS: Patches = new Map(
  ["input", "output", "cacheRead", "cacheWrite", "reasoning", "totalTokens"].map((name) => [name, setTo(0)]),
);
const RESET_USAGE: Patches = new Map([["message", new Map([["usage", NO_TOKENS]])]]);

/** A fork keeps its source's version, so that its lines can keep their bytes. */
export class PiWriter implements ForkWriter<Facts> {
  /** The id of the last entry written. */
  #previous: string | null = null;
  /** For an entry that has others added before it, the id of the first of those. */
  readonly #heads = new Map<PiMessage, string>();
  /** For an entry that has others added after it, the id of the last of those, which its children now follow. */
  readonly #tails = new Map<string | null, string>();
  /** The calls of the latest responses that have new ids. */
  readonly #renamed = new Map<string | undefined, string>();
  /** By source index: the line number in the fork, which is how version 1 names an entry. */
  readonly #positions: Uint32Array;
  #written = 1;
  /** The API, provider and model of the latest response. */
  #responder?: Json;

  constructor(readonly session: PiSession, readonly plan: Plan<Facts>, readonly fork: Fork) {
    this.#positions = new Uint32Array(session.messages.length);
  }

  *opening(): Lines {
    const { session, fork } = this, root = rootId(session);
    const header = session.messages.find(({ facts }) => facts.kind === "header");
    const version = session.links.sequential ? undefined : 3;
    const source = header ? readRecord(session, header) : { type: "session", version };
    const pare = { origin: session.id, forked_at: fork.time };
    yield { record: { ...source, id: fork.id, timestamp: fork.time, parentSession: session.path, pare }, from: header };
    if (this.plan.changes.values().some(({ parentId }) => parentId === root)) {
      yield this.#linked({ type: "custom", id: root, timestamp: fork.time, customType: "pare" }, null);
    }
  }

  *survivor(entry: PiMessage): Lines {
    if (entry.facts.kind === "header") return;
    const { sequential } = this.session.links;
    this.#positions[entry.index] ||= this.#written;
    this.#written++;
    yield this.#rewritten(entry, sequential ? entry.parentId : this.#parentOf(entry));
    this.#previous = sequential ? null : idOf(this.session, entry);
    for (const callId of this.plan.changes.get(entry.index)?.unanswered ?? []) {
      yield* this.added([this.#errorResult(entry, callId)], entry, "after");
    }
  }

  *added(records: readonly Json[], host: PiMessage, side: "before" | "after"): Lines {
    for (const record of records) {
      const id = String(record.id), parentId = side === "before" ? this.#parentOf(host) : this.#previous;
      if (side === "after") this.#tails.set(idOf(this.session, host), id);
      else if (!this.#heads.has(host)) {
        this.#heads.set(host, id);
        this.#positions[host.index] = this.#written;
      }
      const message = asObject(record.message);
      if (message.role === "assistant") Object.assign(message, this.#latestResponder());
      yield this.#linked(record, parentId);
    }
  }

  /** Pi resumes from the last line, so the title also keeps the fork on its branch when that branch's end is gone. */
  *closing(): Lines {
    const { session, plan, fork } = this, id = addedId(session, session.messages[0], "title");
    const leaf = plan.flat ? this.#previous : this.#tailOf(leafId(session, plan));
    yield this.#linked({ type: "session_info", id, timestamp: fork.time, name: fork.title }, leaf);
  }

  #tailOf(id: string | null): string | null {
    return this.#tails.get(id) ?? id;
  }

  /** What the next line at this place follows: one that was added before `entry`, or else the parent of `entry`. */
  #parentOf(entry: PiMessage): string | null {
    if (this.plan.flat || this.#heads.has(entry)) return this.#previous;
    return this.#tailOf(plannedParent(this.plan, entry));
  }

  /** Pi resumes on the model of the last response, so an added one must name the model in use. */
  #latestResponder(): Json {
    if (this.#responder) return this.#responder;
    const latest = this.session.thread.findLast(({ facts }) => facts.kind === "response");
    const { api, provider, model } = asObject(latest && readRecord(this.session, latest).message);
    return this.#responder = { api, provider, model };
  }

  #errorResult(response: PiMessage, callId: string): Json {
    return messageRecord(addedId(this.session, response, callId), response.timestamp ?? this.fork.time, {
      role: "toolResult",
      toolCallId: this.#renamed.get(callId) ?? callId,
      toolName: this.#toolOf(response, callId),
      content: [textNode(MISSING_RESULT)],
      isError: true,
    });
  }

  #toolOf({ index, blocks }: PiMessage, callId: string): string | undefined {
    const corrections = this.plan.changes.get(index)?.corrections;
    const corrected = blocks.map((block, at) => ({ ...block, ...corrections?.get(at) }));
    return corrected.find((call) => call.callId === callId)?.tool;
  }

  /** A new entry as a line. Version 1 has no ids. */
  #linked({ type, id, ...fields }: Json, parentId: string | null): ForkLine<Facts> {
    this.#written++;
    this.#previous = String(id);
    return { record: this.session.links.sequential ? { type, ...fields } : { type, id, parentId, ...fields } };
  }

  #rewritten(entry: PiMessage, parentId: string | null): ForkLine<Facts> {
    const { session, plan } = this, change = plan.changes.get(entry.index), { kind, own, carried } = entry.facts;
    const content = this.#contentOfDroppedEdit(entry), callId = this.#newCallId(entry);
    const pointer = kind === "compaction" ? this.#keptPointer(entry) : undefined;
    if (entry.role === "assistant") {
      // A later call may have the id of one that was renamed.
      for (const block of entry.blocks) this.#renamed.delete(block.callId);
    }
    const isEdited = change?.blocks.size || change?.fixes.length || content || callId || pointer || own || carried;
    if (!isEdited && !this.#lacksLink(entry, parentId)) {
      return { kept: entry, patch: patcher(entry, parentId) };
    }

    // A fork has ordinary entries in place of carriers, and so needs no extension.
    const source = Object.assign(unpacked(readRecord(session, entry)), pointer);
    const record = own ? withoutRetelling(source, plan.flat) : source, body = bodyOf(record);
    if (!session.links.sequential) Object.assign(record, { id: idOf(session, entry), parentId });
    if (content) body.content = nodesOf(structuredClone(content));
    if (callId) body.toolCallId = callId;
    const renamed = change ? editRecord(record, change) : [];
    for (const [from, to] of renamed) this.#renamed.set(from, to);
    return { record, from: entry, patch: patcher(entry, entry.parentId) };
  }

  /** An entry whose `context_edit` goes takes that one's content. */
  #contentOfDroppedEdit(entry: PiMessage): unknown {
    const edit = this.session.links.edits.get(entry);
    return edit && isDropped(this.plan, edit) ? edit.facts.replacement : undefined;
  }

  /** For a result whose call has been given a new id. */
  #newCallId({ role, blocks }: PiMessage): string | undefined {
    return role === "tool" ? this.#renamed.get(blocks[0].callId) : undefined;
  }

  /** Whether the entry needs an `id` or a `parentId` that it may have no member for. A patch cannot add one. */
  #lacksLink(entry: PiMessage, parentId: string | null): boolean {
    const { sequential, breaks } = this.session.links;
    if (sequential) return false;
    if (entry.id === null) return this.plan.flat || breaks.has(entry);
    return entry.parentId === null && parentId !== null;
  }

  /** A compaction's new pointer to the first entry that it keeps, if that changes. Its own says that it keeps none. */
  #keptPointer(compaction: PiMessage): Json | undefined {
    const first = this.#firstKept(compaction);
    if (!first) return undefined;
    if (this.session.links.sequential) {
      const position = this.#positions[first.index];
      return position === compaction.facts.firstKept ? undefined : { firstKeptEntryIndex: position };
    }
    const id = this.#heads.get(first) ?? idOf(this.session, first);
    return id === compaction.facts.target ? undefined : { firstKeptEntryId: id };
  }

  /** The first entry that a compaction keeps in the fork, which is itself if it keeps none. */
  #firstKept(compaction: PiMessage): PiMessage | undefined {
    const { session: { messages, links }, plan } = this, { path, window } = links;
    // A flat fork has what was kept after the compaction.
    if (plan.flat) return compaction;
    const isMended = compaction === path[window.at] && hasFix(plan, compaction, "missing-kept-line");
    const first = isMended ? path[window.from] : namedEntry(compaction, messages, links);
    return first && isDropped(plan, first) ? this.#firstSurvivor(first, compaction) : first;
  }

  /** The first entry that stays, on the way from `first` down to `compaction`. */
  #firstSurvivor(first: PiMessage, compaction: PiMessage): PiMessage {
    const { messages, links: { sequential, ids, breaks } } = this.session;
    let survivor = compaction, entry = compaction;
    while (entry.index > first.index) {
      if (!isDropped(this.plan, entry)) survivor = entry;
      const bridge = breaks.get(entry)?.bridge;
      const parent = sequential ? messages[entry.index - 1] : bridge ?? ids.get(entry.parentId ?? "");
      if (!parent || parent.index >= entry.index) break;
      entry = parent;
    }
    return survivor;
  }
}

/** Resets a response's counters and sets the parent. Undefined if there is nothing to do. */
function patcher(entry: PiMessage, parentId: string | null): ((line: string) => string) | undefined {
  const patches = new Map(entry.role === "assistant" ? RESET_USAGE : []);
  if (parentId !== entry.parentId) patches.set("parentId", setTo(parentId));
  return patches.size ? (line) => patchJson(line, patches) : undefined;
}

/** The id of the last entry of the current branch that stays. */
function leafId(session: PiSession, plan: Plan<Facts>): string | null {
  const staying = session.links.path.filter((entry) => !isDropped(plan, entry));
  const hostOf = ({ index }: PiMessage): number | undefined => plan.changes.get(index)?.movedAfter;
  const end = staying.findLast((entry) => hostOf(entry) === undefined);
  if (!end) return null;
  // A result that moves follows its call, wherever the path had it.
  return idOf(session, staying.findLast((entry) => hostOf(entry) === end.index) ?? end);
}
