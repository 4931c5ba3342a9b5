import type { Links } from "../../model/agent.ts";
import type { Fault } from "../../model/fault.ts";
import type { Message } from "../../model/session.ts";
import { type Facts, isChained } from "./describe.ts";
import { type Chain, chainOf, type Thread, threadOf } from "./thread.ts";
import { assignTurns } from "./turns.ts";

type Line = Message<Facts>;

const linked = new WeakMap<readonly Line[], { chain: Chain; thread: Thread }>();

export function link(messages: readonly Line[]): Links<Facts> {
  const chain = chainOf(messages),
    thread = threadOf(messages, chain),
    faults = [...thread.faults, ...trailingThinking(thread.lines)];
  for (const line of thread.lines) line.live = !thread.stranded.has(line);
  assignTurns(messages, chain, thread);
  linked.set(messages, { chain, thread });
  const opener = assistantFirst(thread.lines);
  if (opener) {
    const message = "the conversation starts with the assistant";
    faults.push({ code: "assistant-first", severity: "error", index: opener.index, message });
  }
  return { thread: thread.lines, faults };
}

/**
 * Thinking at the end of a response, as an interruption leaves it. The client leaves out a response that has nothing
 * else, and mends the last one.
 */
function trailingThinking(lines: readonly Line[]): Fault[] {
  const faults: Fault[] = [], message = "the response ends in thinking";
  let trailing: Fault[] = [], ended: Fault[] = [], spoke = false, response: string | null = null;
  for (const line of lines) {
    const { role, blocks, facts, index } = line;
    if (role === "system" || facts.kind === "silent") continue;
    if (role === "user") ended = trailing;
    else {
      if (line.response === null || line.response !== response) [trailing, spoke] = [[], false];
      if (ended !== trailing) faults.push(...ended);
      [ended, response] = [[], line.response];
      blocks.forEach(({ kind, flaw }, block) => {
        if (kind === "thinking") {
          if (spoke) trailing.push({ code: "dangling-thinking", severity: "error", index, block, message });
        } else if (!flaw) [trailing, spoke] = [[], true];
      });
    }
  }
  return faults.concat(ended);
}

/** What `link` worked out for these messages. */
export function linksOf(messages: readonly Line[]): { chain: Chain; thread: Thread } {
  return linked.get(messages)!;
}

/** The line that opens the conversation, if it is the assistant's. */
export function assistantFirst(lines: readonly Line[]): Line | undefined {
  const first = lines.find(({ role, facts }) => role !== "system" && facts.kind !== "silent");
  return first?.role === "assistant" ? first : undefined;
}

/** After a compaction, only the lines that it preserves can be sent again. */
export function stillNeeded(
  { facts: { kind, sidechain, preserved } }: Line,
  earlier: readonly Line[],
): Line[] | undefined {
  if (kind !== "boundary" || sidechain) return undefined;
  const kept = new Set(preserved?.ids), head = earlier.find(({ id }) => id === preserved?.head)?.index ?? Infinity;
  return earlier.filter((line) =>
    isChained(line)
      ? line.index >= head || kept.has(line.id ?? "")
      : line.facts.kind !== "log" && line.facts.kind !== "queue"
  );
}
