import type { Block } from "../../model/block.ts";
import type { Demands } from "../../model/demands.ts";
import type { Fault } from "../../model/fault.ts";
import type { Linked, Revision } from "../../model/format.ts";
import type { Session } from "../../model/session.ts";
import { toBlock } from "../../model/to_block.ts";
import { isClaude } from "../../tokens/rates.ts";
import { missingFields, missingHeader, refusals } from "../shared/faults.ts";
import { hiddenBranch } from "../shared/hidden_branch.ts";
import { withReach } from "../shared/parents.ts";
import { type Branch, branchOf } from "./branch.ts";
import type { Facts, LineKind, PiMessage } from "./describe.ts";
import { parts } from "./parts.ts";
import { type KeptWindow, keptWindow } from "./window.ts";

/** What `link` works out, for the writer. */
export interface Links extends Branch {
  readonly window: KeptWindow;
  /** For each entry that a `context_edit` alters, the edit that counts. */
  readonly edits: ReadonlyMap<PiMessage, PiMessage>;
}

/** The entries whose content an edit can replace, and the role of their messages. */
const EDITABLE: Partial<Record<LineKind, string>> = {
  prompt: "user",
  response: "assistant",
  result: "toolResult",
  aside: "custom",
};

export type PiSession = Session<Facts, Links>;

export function link(messages: readonly PiMessage[]): Linked<Facts, Links> {
  const branch = branchOf(messages), window = keptWindow(messages, branch), loaded = loadedEntries(branch, window);
  const edits = editsAmong(loaded, branch), links = { ...branch, window, edits };
  const thread = loaded.filter((entry) =>
    entry.facts.kind !== "skipped" && edits.get(entry)?.facts.replacement !== null
  );
  const revisions = blocksAsSent(thread, links);
  for (const { index } of restatedEntries(branch)) revisions.set(index, { ...revisions.get(index), restated: true });
  const stranded = strandedEntries(thread, links);
  const lastResponse = messages.findLast(({ facts }) => facts.kind === "response");
  const faults = [
    ...missingHeader(messages),
    ...missingFields(messages.slice(0, 1).filter(({ facts }) => facts.kind === "header")),
    ...missingFields(branch.path.slice(window.from)),
    ...withReach(brokenLinks(branch, window), thread.length, stranded.length),
    ...hiddenBranches(branch),
    ...refusals(branch.path, ({ facts }) => facts.kind === "response" || facts.kind === "compaction"),
  ];
  const usageIsForeign = !lastResponse || !thread.includes(lastResponse) || stranded.includes(lastResponse);
  return { thread, stranded, anchors: turnAnchors(messages, branch), revisions, usageIsForeign, faults, links };
}

/** The last compaction comes first, and stands for every summary and system message before it. */
function loadedEntries({ path }: Branch, { at, from }: KeptWindow): readonly PiMessage[] {
  const closing = closingCarriers(path);
  if (closing.length) return closing;
  // A carrier that no compaction keeps is from one that was given up.
  const later = path.slice(at + 1).filter(({ facts }) => !facts.carried);
  if (at < 0) return later;
  const kept = path.slice(from, at).filter(({ facts: { kind, carried } }) =>
    carried ? path[at].facts.own : kind !== "system" && kind !== "compaction"
  );
  return [path[at]].concat(kept, later);
}

function editsAmong(loaded: readonly PiMessage[], { sequential, ids }: Branch): Map<PiMessage, PiMessage> {
  const edits = new Map<PiMessage, PiMessage>();
  for (const edit of sequential ? [] : loaded) {
    const { kind, target, replacement } = edit.facts, entry = kind === "edit" ? ids.get(target ?? "") : undefined;
    if (entry && (replacement === null || isEditable(entry))) edits.set(entry, edit);
  }
  return edits;
}

function isEditable({ role, facts: { kind } }: PiMessage): boolean {
  return kind in EDITABLE && !(kind === "aside" && role === "user");
}

/** These blocks hold their text, which is not in their own line. */
function replaced({ facts: { kind, model, api }, blocks: [first] }: PiMessage, content: unknown): Block[] {
  const message = { role: EDITABLE[kind], content, model, api, toolCallId: first?.callId, isError: first?.failed };
  return parts({ type: "message", message }).map((part) => toBlock(part, true));
}

/** The entries that are not sent as they stand: an edit replaces content, and thinking goes only to its own model. */
function blocksAsSent(
  thread: readonly PiMessage[],
  { path, edits }: Links,
): Map<number, Revision<Facts>> {
  const revisions = new Map<number, Revision<Facts>>();
  for (const [target, { facts }] of edits) {
    if (facts.replacement) revisions.set(target.index, { blocks: replaced(target, facts.replacement) });
  }
  const current = path.findLast(({ facts }) => facts.model !== undefined)?.facts.model;
  for (const { index, facts, blocks } of thread) {
    if (facts.kind !== "response" || facts.model === current) continue;
    const unthinking = (revisions.get(index)?.blocks ?? blocks)
      .map((block) => block.kind === "thinking" ? { ...block, textTokens: 0, opaqueTokens: 0 } : block);
    revisions.set(index, { blocks: unthinking });
  }
  return revisions;
}

/** Those of the thread that damage cuts off. */
function strandedEntries(
  thread: readonly PiMessage[],
  { path, breaks, window }: Links,
): PiMessage[] {
  const { at, from, dangling } = window;
  let reached = path.findLastIndex((entry) => breaks.get(entry)?.fault.severity === "error");
  // Pi attaches the next prompt to nothing if the entry before it has no id.
  if (path[reached]?.id === null) reached++;
  // What a compaction keeps is found from its first entry, or not at all.
  if (dangling || reached > from) reached = Math.max(reached, at);
  const cutOff = new Set(path.slice(0, Math.max(0, reached)));
  return cutOff.size ? thread.filter((entry) => cutOff.has(entry)) : [];
}

/**
 * Pi answers a call itself as soon as another message follows it, and then sends the real result as well. What follows
 * a `|` in a call's id is the id of its item.
 */
export function demands({ thread }: PiSession): Demands {
  const { api = "", model = "" } = thread.findLast(({ facts }) => facts.kind === "response")?.facts ?? {};
  if (api.endsWith("responses")) return { api: "responses", callId: /^[^|]{1,64}(?:\||$)/, result: "next" };
  return { api: isClaude(model) || api === "anthropic-messages" ? "messages" : undefined, callId: /./, result: "next" };
}

const CONTENT = new Set<LineKind>(["prompt", "response", "result", "aside", "skipped"]);

/** By index: the index of the prompt that caused the entry. Settings and summaries have none. */
function turnAnchors(
  messages: readonly PiMessage[],
  { sequential, entries, ids, breaks }: Branch,
): (number | null)[] {
  const anchors = new Array<number | null>(messages.length).fill(null);
  // By index: the nearest content at or above an entry.
  const latest = new Array<PiMessage | undefined>(messages.length).fill(undefined);
  let previous: PiMessage | undefined;
  for (const entry of entries) {
    const named = sequential ? undefined : breaks.get(entry)?.bridge ?? ids.get(entry.parentId ?? "");
    const parent = named && named.index < entry.index ? named : previous, above = parent && latest[parent.index];
    previous = entry;
    latest[entry.index] = CONTENT.has(entry.facts.kind) ? entry : above;
    if (latest[entry.index] !== entry) continue;
    const original = entry.facts.copyOf === undefined ? undefined : ids.get(entry.facts.copyOf);
    anchors[entry.index] = original ? anchors[original.index] : null;
    if (anchors[entry.index] !== null) continue;
    const inherited = above ? anchors[above.index] : null;
    const isSteering = above !== undefined && inherited !== null && steers(entry, above, messages[inherited]);
    if (entry.facts.kind === "prompt" && !isSteering) anchors[entry.index] = entry.index;
    else anchors[entry.index] = inherited ?? (entry.role === "assistant" ? entry.index : null);
  }
  return anchors;
}

/** Whether a prompt was typed while the turn that `anchor` started was still running its tools. */
function steers({ facts: { typed = NaN } }: PiMessage, above: PiMessage, anchor: PiMessage): boolean {
  if (above.facts.kind !== "result") return false;
  return typed > Date.parse(anchor.timestamp ?? "") && typed < Date.parse(above.timestamp ?? "");
}

function brokenLinks({ path, breaks }: Branch, { at, from, dangling }: KeptWindow): Fault[] {
  const compacted = new Set(breaks.size && at >= 0 ? path.slice(0, from + 1) : []);
  const faults = [...breaks].map(([entry, { fault }]): Fault =>
    compacted.has(entry) && fault.code !== "parent-cycle" ? { ...fault, severity: "warning" } : fault
  );
  if (dangling) {
    const message = "the first entry that the compaction keeps is not before it";
    faults.push({ code: "missing-kept-line", severity: "error", index: path[at].index, message });
  }
  return faults;
}

/** Going elsewhere in the tree is a choice if it left a summary. */
function hiddenBranches({ entries, path, ids }: Branch): Fault[] {
  const wasSummarised = ({ index }: PiMessage): boolean =>
    path.some((entry) => entry.index > index && entry.facts.kind === "branch-summary");
  const compactedAt = path.findLast(({ facts }) => facts.kind === "compaction")?.index ?? -1;
  const recent = entries.filter(({ index }) => index > compactedAt);
  return hiddenBranch(recent, path, ({ parentId }) => ids.get(parentId ?? ""), wasSummarised);
}

/**
 * The entries with which pare's compactions have said the earlier conversation again. Carriers at the very end count
 * too: their compaction is the next line, and a range of a log may end among them.
 */
function restatedEntries({ entries, ids }: Branch): Set<PiMessage> {
  const restated = new Set<PiMessage>();
  for (const [at, { facts: { own, target } }] of entries.entries()) {
    const first = own ? ids.get(target ?? "") : undefined;
    for (let before = at - 1; first && entries[before]?.index >= first.index; before--) restated.add(entries[before]);
  }
  for (const entry of closingCarriers(entries)) restated.add(entry);
  return restated;
}

function closingCarriers(entries: readonly PiMessage[]): PiMessage[] {
  return entries.slice(entries.findLastIndex(({ facts }) => !facts.carried) + 1);
}
