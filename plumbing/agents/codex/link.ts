import { withKind } from "../../model/block.ts";
import type { Linked, Revision } from "../../model/format.ts";
import { type About, FORGOTTEN, type Session } from "../../model/session.ts";
import type { Copies } from "./copies.ts";
import type { CodexMessage, Facts } from "./describe.ts";
import { faultsOf } from "./faults.ts";
import { historyOf } from "./history.ts";
import { turnAnchors } from "./turns.ts";

export interface Links {
  /** Found when first needed, by `copiesOf`. */
  copies?: Copies;
}

export type CodexSession = Session<Facts, Links>;

type Revise = (line: CodexMessage, revision: Revision<Facts>) => void;

export function link(described: readonly CodexMessage[], about: About): Linked<Facts, Links> {
  // Each step below sees what those before it have revised, in a copy of the list.
  const messages = [...described], revisions = new Map<number, Revision<Facts>>();
  // No later step reads responses or prices, so those need no copy of their line.
  const addRevision: Revise = ({ index }, revision) => revisions.set(index, { ...revisions.get(index), ...revision });
  const revise: Revise = (line, revision) => {
    addRevision(line, revision);
    messages[line.index] = { ...line, ...revision };
  };
  resolvePrompts(described, revise);
  const { thread, undone } = historyOf(messages);
  for (const line of undone.flat()) if (line.type !== FORGOTTEN) revise(line, { fixed: false, undone: true });
  groupResponses(messages, addRevision);
  price(messages, about, addRevision);
  // Codex skips a line without a timestamp.
  const stranded = thread.filter(({ timestamp, facts }) => timestamp === null && !facts.bare);
  const faults = faultsOf(messages, thread, stranded);
  return { thread, stranded, anchors: turnAnchors(messages), revisions, faults, links: {} };
}

/** A user message is a prompt if an event shows it as one. That decides where its text does not. */
function resolvePrompts(messages: readonly CodexMessage[], revise: Revise): void {
  if (!messages.some(({ facts }) => facts.shows === "prompt")) return;
  for (const line of messages) {
    if (!line.facts.ambiguous) continue;
    const [next, after] = messages.slice(line.index + 1, line.index + 3);
    const typed = (next?.blocks[0]?.use === "note" ? after : next)?.facts.shows === "prompt";
    if (typed === (line.facts.kind === "prompt")) continue;
    revise(line, {
      facts: { ...line.facts, kind: typed ? "prompt" : "item", ambiguous: false },
      blocks: line.blocks.map((block) => withKind(block, typed ? "prompt" : "injected")),
      role: "user",
      fixed: false,
    });
  }
}

/** A response is a run of the model's items, with only events between them. */
function groupResponses(messages: readonly CodexMessage[], revise: Revise): void {
  let response: string | null = null;
  for (const line of messages) {
    if (line.role === "assistant") {
      response ??= String(line.index);
      revise(line, { response });
    } else if (line.role !== "system" || line.facts.kind === "start") response = null;
  }
}

/** Encrypted reasoning costs what the next counter reports, and a long result no more than what is left of it. */
function price(messages: readonly CodexMessage[], { model = "" }: About, revise: Revise): void {
  const reprice = (line: CodexMessage, cost: { textTokens: number } | { opaqueTokens: number }): void =>
    revise(line, { blocks: line.blocks.with(0, { ...line.blocks[0], ...cost }) });
  const resent = keepsReasoning(model);
  let thinking: CodexMessage | undefined;
  for (const line of messages) {
    const { count, kind } = line.facts, first = line.blocks[0];
    if (line.role === "assistant" && first?.kind === "thinking") thinking = line;
    else if (count === undefined) continue;
    else if (line.role === "tool" && first?.textTokens > count) reprice(line, { textTokens: count });
    else if (kind === "usage" && thinking) {
      if (resent && !thinking.blocks[0].opaqueTokens) reprice(thinking, { opaqueTokens: count });
      thinking = undefined;
    }
  }
}

/** Up to GPT-5.5, the API leaves out the reasoning of earlier turns, which after a resume is all of it. */
function keepsReasoning(model: string): boolean {
  const [, major = 0, minor = 0] = /^gpt-(\d+)(?:\.(\d+))?/.exec(model) ?? [];
  return Number(major) > 5 || (Number(major) === 5 && Number(minor) > 5);
}
