import type { Block } from "../../model/block.ts";
import type { Demands } from "../../model/demands.ts";
import type { Linked, Revision } from "../../model/format.ts";
import type { Session } from "../../model/session.ts";
import { toBlock } from "../../model/to_block.ts";
import { isClaude } from "../../tokens/rates.ts";
import { type Branch, branchOf } from "./branch.ts";
import { closingCarriers, restatedEntries } from "./carriers.ts";
import type { Facts, LineKind, PiMessage } from "./describe.ts";
import { faultsOf } from "./faults.ts";
import { parts } from "./parts.ts";
import { turnAnchors } from "./turns.ts";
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
  const edits = editsAmong(loaded, branch);
  const thread = loaded.filter((entry) =>
    entry.facts.kind !== "skipped" && edits.get(entry)?.facts.replacement !== null
  );
  const revisions = blocksAsSent(thread, branch, edits);
  for (const { index } of restatedEntries(branch)) revisions.set(index, { ...revisions.get(index), restated: true });
  const stranded = strandedEntries(thread, branch, window);
  const lastResponse = messages.findLast(({ facts }) => facts.kind === "response");
  return {
    thread,
    stranded,
    anchors: turnAnchors(messages, branch),
    revisions,
    usageIsForeign: !lastResponse || !thread.includes(lastResponse) || stranded.includes(lastResponse),
    faults: faultsOf(messages, branch, window, thread.length, stranded.length),
    links: { ...branch, window, edits },
  };
}

export function assistantOpener(thread: readonly PiMessage[]): PiMessage | undefined {
  const first = thread.find(({ blocks }) => blocks.length);
  return first?.role === "assistant" ? first : undefined;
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
  { path }: Branch,
  edits: ReadonlyMap<PiMessage, PiMessage>,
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
  { path, breaks }: Branch,
  { at, from, dangling }: KeptWindow,
): PiMessage[] {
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
