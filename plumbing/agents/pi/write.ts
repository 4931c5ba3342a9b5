import type { Json } from "../../jsonl/json.ts";
import { type Patches, patchJson, setTo } from "../../jsonl/patch_json.ts";
import type { Fork, ForkLine } from "../../model/agent.ts";
import { readRecord } from "../../model/bodies.ts";
import { MISSING_OPENING, MISSING_RESULT } from "../../model/note.ts";
import { isDropped, type Plan } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import { keptFinder } from "./compaction.ts";
import type { Entry, Facts } from "./describe.ts";
import { editRecord, textNode } from "./edit_record.ts";
import { type Linked, linksOf } from "./link.ts";
import { bodyOf, nodesOf } from "./parts.ts";
import { addedId, idOf, rootId } from "./repairs.ts";

/** Pi takes the context size from the latest counters that are not zero, and would compact the fork at once. */
const NO_TOKENS: Patches = new Map(
  ["input", "output", "cacheRead", "cacheWrite", "reasoning", "totalTokens"].map((name) => [name, setTo(0)]),
);
const NO_USAGE: Patches = new Map([["message", new Map([["usage", NO_TOKENS]])]]);

/** A fork keeps its source's version, so that its lines can keep their bytes. */
export function* write(session: Session<Facts>, plan: Plan<Facts>, fork: Fork): Iterable<ForkLine<Facts>> {
  const writer = new EntryWriter(session, plan, fork);
  const header = session.messages.find(({ facts }) => facts.kind === "header");
  yield* writer.opening(header);
  for (const entry of plan.sequence) {
    const change = plan.changes.get(entry.index);
    if (!change?.dropped && entry.facts.kind !== "header") yield* writer.survivor(entry);
    if (change?.note) yield writer.note(entry, "note", change.note, writer.previous);
  }
  yield writer.title();
}

class EntryWriter {
  /** The id of the last entry written. */
  previous: string | null = null;
  readonly #links: Linked;
  readonly #firstKept: (compaction: Entry) => Entry | undefined;
  /** For an entry whose calls were answered, the id of the last answer, which its children now follow. */
  readonly #tails = new Map<string | null, string>();
  /** The calls of the latest responses that have new ids. */
  readonly #renamed = new Map<string | undefined, string>();
  /** By source index: the line number in the fork, which is how version 1 names an entry. */
  readonly #positions: Uint32Array;
  #written = 1;

  constructor(readonly session: Session<Facts>, readonly plan: Plan<Facts>, readonly fork: Fork) {
    this.#links = linksOf(session.messages);
    this.#firstKept = keptFinder(session.messages, this.#links);
    this.#positions = new Uint32Array(session.messages.length);
  }

  *opening(header: Entry | undefined): Iterable<ForkLine<Facts>> {
    const { session, fork } = this, root = rootId(session);
    const source = header
      ? readRecord(session, header)
      : { type: "session", version: this.#links.sequential ? undefined : 3 };
    const pare = { origin: session.id, forked_at: fork.time };
    yield { record: { ...source, id: fork.id, timestamp: fork.time, parentSession: session.path, pare }, from: header };
    if (this.plan.changes.values().some(({ parentId }) => parentId === root)) {
      yield this.#added("custom", root, null, fork.time, { customType: "pare" });
    }
  }

  *survivor(entry: Entry): Iterable<ForkLine<Facts>> {
    const change = this.plan.changes.get(entry.index);
    let parentId = change?.parentId === undefined ? entry.parentId : change.parentId;
    parentId = this.plan.flat ? this.previous : this.#tails.get(parentId) ?? parentId;
    if (change?.fixes.includes("assistant-first")) {
      yield this.note(entry, "opening", MISSING_OPENING, parentId);
      parentId = this.previous;
    }
    this.#positions[entry.index] = this.#written++;
    yield this.#rewritten(entry, this.#links.sequential ? entry.parentId : parentId);
    if (this.#links.sequential) this.previous = null;
    else this.previous = idOf(this.session, entry);
    for (const callId of change?.unanswered ?? []) yield this.#answer(entry, callId);
  }

  note(beside: Entry, purpose: string, content: string, parentId: string | null): ForkLine<Facts> {
    const fields = { customType: "pare", content, display: false };
    return this.#added("custom_message", addedId(this.session, beside, purpose), parentId, beside.timestamp, fields);
  }

  /** Pi resumes from the last line, so this also keeps the fork on its branch when that branch's end is gone. */
  title(): ForkLine<Facts> {
    const { session, plan, fork } = this;
    const last = plan.flat ? undefined : this.#links.path.findLast((entry) => !isDropped(plan, entry));
    const leaf = plan.flat ? this.previous : last ? idOf(session, last) : null;
    const id = addedId(session, session.messages[0], "title");
    return this.#added("session_info", id, this.#tails.get(leaf) ?? leaf, fork.time, { name: fork.title });
  }

  #answer(response: Entry, callId: string): ForkLine<Facts> {
    const id = addedId(this.session, response, callId),
      message = {
        role: "toolResult",
        toolCallId: this.#renamed.get(callId) ?? callId,
        toolName: response.blocks.find((block) => block.callId === callId)?.tool,
        content: [textNode(MISSING_RESULT)],
        isError: true,
        timestamp: Date.parse(response.timestamp ?? "") || 0,
      };
    this.#tails.set(idOf(this.session, response), id);
    return this.#added("message", id, this.previous, response.timestamp, { message });
  }

  #added(type: string, id: string, parentId: string | null, time: string | null, fields: Json): ForkLine<Facts> {
    const link = this.#links.sequential ? {} : { id, parentId };
    this.#written++;
    this.previous = id;
    return { record: { type, ...link, timestamp: time ?? this.fork.time, ...fields } };
  }

  #rewritten(entry: Entry, parentId: string | null): ForkLine<Facts> {
    const { session, plan } = this, { sequential, edits, breaks } = this.#links;
    const change = plan.changes.get(entry.index), edit = edits.get(entry);
    const content = edit && isDropped(plan, edit) ? edit.facts.replacement : undefined;
    const callId = entry.role === "tool" ? this.#renamed.get(entry.blocks[0].callId) : undefined;
    const kept = entry.facts.kind === "compaction" ? this.#keptFields(entry) : undefined;
    // A member that is absent cannot be patched.
    const unlinked = !sequential && (entry.id === null ? plan.flat || breaks.has(entry) : !entry.parentId && parentId);
    if (entry.role === "assistant") { for (const block of entry.blocks) this.#renamed.delete(block.callId); }
    if (!change?.blocks.size && !change?.fixes.length && !content && !callId && !kept && !unlinked) {
      return parentId === entry.parentId
        ? { kept: entry, patch: patcher(entry) }
        : { kept: entry, patch: patcher(entry, parentId), becomes: { parentId } };
    }
    const record = Object.assign(readRecord(session, entry), kept), body = bodyOf(record);
    if (!sequential) Object.assign(record, { id: idOf(session, entry), parentId });
    if (content) body.content = nodesOf(structuredClone(content));
    if (callId) body.toolCallId = callId;
    if (change) { for (const [from, to] of editRecord(record, change)) this.#renamed.set(from, to); }
    return { record, from: entry, patch: patcher(entry) };
  }

  /** A compaction's new pointer to the first entry that it keeps, if that changes. Its own says that it keeps none. */
  #keptFields(compaction: Entry): Json | undefined {
    const { session, plan } = this, { sequential, path, cut } = this.#links;
    const mended = compaction === path[cut.at] &&
      plan.changes.get(compaction.index)?.fixes.includes("missing-kept-line");
    // A flat fork has what was kept after the compaction.
    const first = plan.flat ? compaction : mended ? path[cut.from] : this.#firstKept(compaction);
    const heir = first && this.#firstSurvivor(first, compaction);
    if (!heir) return undefined;
    if (sequential) {
      const position = this.#positions[heir.index];
      return position === compaction.facts.firstKept ? undefined : { firstKeptEntryIndex: position };
    }
    return heir.id === compaction.facts.target ? undefined : { firstKeptEntryId: idOf(session, heir) };
  }

  /** The first entry that stays, on the way from `first` down to `compaction`. */
  #firstSurvivor(first: Entry, compaction: Entry): Entry {
    if (!isDropped(this.plan, first)) return first;
    const { sequential, ids, breaks } = this.#links;
    let heir = compaction;
    for (let entry = compaction; entry.index > first.index;) {
      if (!isDropped(this.plan, entry)) heir = entry;
      const parent = sequential
        ? this.session.messages[entry.index - 1]
        : breaks.get(entry)?.bridge ?? ids.get(entry.parentId ?? "");
      if (!parent || parent.index >= entry.index) break;
      entry = parent;
    }
    return heir;
  }
}

function withoutUsage(line: string): string {
  return patchJson(line, NO_USAGE);
}

function patcher({ role }: Entry, parentId?: string | null): ((line: string) => string) | undefined {
  if (parentId === undefined) return role === "assistant" ? withoutUsage : undefined;
  return (line) => patchJson(line, new Map([...role === "assistant" ? NO_USAGE : [], ["parentId", setTo(parentId)]]));
}
