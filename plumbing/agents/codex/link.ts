import type { Links } from "../../model/agent.ts";
import type { About, Block } from "../../model/session.ts";
import type { Entry, Facts } from "./describe.ts";
import { faultsOf } from "./faults.ts";
import { historyOf } from "./history.ts";
import { assignTurns } from "./turns.ts";

export function link(messages: readonly Entry[], about: About): Links<Facts> {
  settlePrompts(messages);
  const { thread, undone } = historyOf(messages);
  for (const lines of undone) for (const line of lines) Object.assign(line, { fixed: false, undone: true });
  for (const line of thread) line.live = line.timestamp !== null || Boolean(line.facts.bare);
  assignTurns(messages);
  groupResponses(messages);
  price(messages, about);
  return { thread, faults: faultsOf(messages, thread) };
}

/** A user message is a prompt if an event shows it as one. That decides where its text does not. */
function settlePrompts(messages: readonly Entry[]): void {
  if (!messages.some(({ facts }) => facts.shows === "prompt")) return;
  for (const line of messages) {
    if (!line.facts.ambiguous) continue;
    const [next, after] = messages.slice(line.index + 1, line.index + 3);
    const typed = (next?.blocks[0]?.use === "note" ? after : next)?.facts.shows === "prompt";
    if (typed === (line.facts.kind === "prompt")) continue;
    line.facts = { ...line.facts, kind: typed ? "prompt" : "item", ambiguous: false };
    line.blocks = line.blocks.map((block) => ({ ...block, kind: typed ? "prompt" : "injected", use: undefined }));
    Object.assign(line, { role: "user", fixed: false });
  }
}

/** A response is a run of the model's items, with only events between them. */
function groupResponses(messages: readonly Entry[]): void {
  let response: string | null = null;
  for (const line of messages) {
    if (line.role === "assistant") line.response = response ??= String(line.index);
    else if (line.role !== "system" || line.facts.kind === "start") response = null;
  }
}

/** Encrypted reasoning costs what the next counter reports, and a long result no more than what is left of it. */
function price(messages: readonly Entry[], { model = "" }: About): void {
  const reprice = (line: Entry, cost: Partial<Block>): void =>
    void (line.blocks = line.blocks.with(0, { ...line.blocks[0], ...cost }));
  const resent = keepsReasoning(model);
  let thinking: Entry | undefined;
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
