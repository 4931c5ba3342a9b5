import type { Links } from "../../model/agent.ts";
import type { Fault } from "../../model/fault.ts";
import type { About, Block } from "../../model/session.ts";
import { toBlock } from "../../model/to_block.ts";
import { withReach } from "../shared/tree.ts";
import { type Branch, branchOf } from "./branch.ts";
import { type Cut, cutOf } from "./compaction.ts";
import type { Entry, EntryKind, Facts } from "./describe.ts";
import { parts } from "./parts.ts";
import { assignTurns } from "./turns.ts";

/** What `link` works out, for the writer. */
export interface Linked extends Branch {
  readonly cut: Cut;
  /** For each entry that a `context_edit` alters, the edit that counts. */
  readonly edits: ReadonlyMap<Entry, Entry>;
}

/** The entries whose content an edit can replace, and the role of their messages. */
const EDITABLE: Partial<Record<EntryKind, string>> = {
  prompt: "user",
  response: "assistant",
  result: "toolResult",
  aside: "custom",
};

const linked = new WeakMap<readonly Entry[], Linked>();

export function linksOf(messages: readonly Entry[]): Linked {
  return linked.get(messages)!;
}

export function link(messages: readonly Entry[], about: About): Links<Facts> {
  const branch = branchOf(messages), cut = cutOf(messages, branch), loaded = loadedEntries(branch, cut);
  const edits = editsAmong(loaded, branch);
  const thread = loaded.filter((entry) =>
    entry.facts.kind !== "skipped" && edits.get(entry)?.facts.replacement !== null
  );
  for (const [target, { facts }] of edits) if (facts.replacement) target.blocks = replaced(target, facts.replacement);
  discountForeignThinking(thread, branch);
  assignTurns(messages, branch);
  linked.set(messages, { ...branch, cut, edits });
  const faults = [...markLive(thread, branch, cut), ...lateResults(thread)], opener = assistantFirst(thread);
  if (opener) {
    const message = "the conversation starts with the assistant";
    faults.push({ code: "assistant-first", severity: "error", index: opener.index, message });
  }
  // The file's latest counters say nothing about another branch.
  if (!messages.findLast(({ facts }) => facts.kind === "response")?.live) about.usage = undefined;
  return { thread, faults };
}

/** The entry that opens the conversation, if it is the assistant's. */
export function assistantFirst(thread: readonly Entry[]): Entry | undefined {
  const first = thread.find(({ blocks }) => blocks.length);
  return first?.role === "assistant" ? first : undefined;
}

/** The last compaction comes first, and stands for every summary and system message before it. */
function loadedEntries({ path }: Branch, { at, from }: Cut): readonly Entry[] {
  if (at < 0) return path;
  const kept = path.slice(from, at).filter(({ facts: { kind } }) => kind !== "system" && kind !== "compaction");
  return [path[at]].concat(kept, path.slice(at + 1));
}

function editsAmong(loaded: readonly Entry[], { sequential, ids }: Branch): Map<Entry, Entry> {
  const edits = new Map<Entry, Entry>();
  for (const edit of sequential ? [] : loaded) {
    const { kind, target, replacement } = edit.facts, entry = kind === "edit" ? ids.get(target ?? "") : undefined;
    if (entry && (replacement === null || isEditable(entry))) edits.set(entry, edit);
  }
  return edits;
}

function isEditable({ role, facts: { kind } }: Entry): boolean {
  return kind in EDITABLE && !(kind === "aside" && role === "user");
}

/** These blocks hold their text, which is not in their own line. */
function replaced({ facts: { kind, model, api }, blocks: [first] }: Entry, content: unknown): Block[] {
  const message = { role: EDITABLE[kind], content, model, api, toolCallId: first?.callId, isError: first?.failed };
  return parts({ type: "message", message }).map((part) => toBlock(part, true));
}

/** Pi sends thinking only to the model that produced it. */
function discountForeignThinking(thread: readonly Entry[], { path }: Branch): void {
  const current = path.findLast(({ facts }) => facts.model !== undefined)?.facts.model;
  for (const entry of thread) {
    if (entry.facts.kind !== "response" || entry.facts.model === current) continue;
    entry.blocks = entry.blocks.map((block) =>
      block.kind === "thinking" ? { ...block, textTokens: 0, opaqueTokens: 0 } : block
    );
  }
}

/** Marks as live all of the thread that no damage cuts off, and returns the damage. */
function markLive(thread: readonly Entry[], { path, breaks }: Branch, { at, from, dangling }: Cut): Fault[] {
  for (const entry of thread) entry.live = true;
  // Pi attaches the next prompt to nothing if the entry before it has no id.
  let reached = path.findLastIndex((entry) => breaks.get(entry)?.fault.severity === "error");
  if (path[reached]?.id === null) reached++;
  // What a compaction keeps is found from its first entry, or not at all.
  if (dangling || reached > from) reached = Math.max(reached, at);
  for (const entry of path.slice(0, Math.max(0, reached))) entry.live = false;
  const compacted = new Set(breaks.size && at >= 0 ? path.slice(0, from + 1) : []);
  const faults = [...breaks].map(([entry, { fault }]): Fault =>
    compacted.has(entry) && fault.code !== "parent-cycle" ? { ...fault, severity: "warning" } : fault
  );
  if (dangling) {
    const message = "the first entry that the compaction keeps is not before it";
    faults.push({ code: "missing-kept-line", severity: "error", index: path[at].index, message });
  }
  return faults.length ? withReach(faults, thread.length, thread.filter(({ live }) => !live).length) : faults;
}

/** Pi answers a call itself as soon as another message follows it, and then sends the real result as well. */
function lateResults(thread: readonly Entry[]): Fault[] {
  // By call: its response, or null once it is answered. A result with no call is reported for every agent alike.
  const askers = new Map<string | undefined, Entry | null>(), faults: Fault[] = [];
  let latest: Entry | undefined;
  for (const entry of thread) {
    const { index, role, blocks } = entry;
    if (role !== "tool") {
      if (role === "assistant" || blocks.length) latest = entry;
      for (const { kind, callId } of blocks) if (kind === "call" && callId) askers.set(callId, entry);
      continue;
    }
    const { callId } = blocks[0], asker = askers.get(callId);
    if (asker === undefined) continue;
    if (asker === latest) askers.set(callId, null);
    else {
      const message = `the result for ${callId} does not follow its call`;
      faults.push({ code: "orphan-result", severity: "error", index, block: 0, message });
    }
  }
  return faults;
}
