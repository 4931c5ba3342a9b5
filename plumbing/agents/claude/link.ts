import { withKind } from "../../model/block.ts";
import { placesOf } from "../../model/bodies.ts";
import type { Fault } from "../../model/fault.ts";
import type { Forgetter, Linked, Revision } from "../../model/format.ts";
import type { Session } from "../../model/session.ts";
import { type ClaudeMessage, type Facts, isChained } from "./describe.ts";
import { type Chain, chainOf, type Thread, threadOf } from "./thread.ts";
import { commandsThatStartWork, turnAnchors } from "./turns.ts";

export interface Links {
  readonly chain: Chain;
  readonly thread: Thread;
}

export type ClaudeSession = Session<Facts, Links>;

export function link(messages: readonly ClaudeMessage[]): Linked<Facts, Links> {
  const chain = chainOf(messages), thread = threadOf(messages, chain);
  const working = commandsThatStartWork(chain.lines);
  return {
    thread: thread.lines,
    stranded: [...thread.stranded],
    anchors: turnAnchors(messages, chain, thread, working),
    revisions: commandsAsPrompts(working),
    faults: [...thread.faults, ...trailingThinking(thread.lines)],
    links: { chain, thread },
  };
}

/** A slash command that starts work is the user's prompt. */
function commandsAsPrompts(working: ReadonlySet<ClaudeMessage>): Map<number, Revision<Facts>> {
  const revisions = new Map<number, Revision<Facts>>();
  for (const { index, facts, blocks } of working) {
    if (facts.kind !== "command") continue;
    revisions.set(index, { blocks: blocks.map((block, at) => at ? block : withKind(block, "prompt")) });
  }
  return revisions;
}

function isSpeaker({ role, facts }: ClaudeMessage): boolean {
  return role !== "system" && facts.kind !== "silent";
}

export function assistantOpener(thread: readonly ClaudeMessage[]): ClaudeMessage | undefined {
  const first = thread.find(isSpeaker);
  return first?.role === "assistant" ? first : undefined;
}

/**
 * Thinking at the end of a response, as an interruption leaves it. The client leaves out a response that has nothing
 * else, and mends one that no user line follows.
 */
function trailingThinking(thread: readonly ClaudeMessage[]): Fault[] {
  const faults: Fault[] = [];
  let response: ClaudeMessage[] = [], followed = false;
  for (const line of thread) {
    if (!isSpeaker(line)) continue;
    if (line.role === "user") {
      followed = true;
      continue;
    }
    // The results of parallel calls can stand between the lines of one response.
    const continues = line.response !== null && line.response === response[0]?.response;
    if (!continues) {
      if (followed) faults.push(...thinkingAtEnd(response));
      response = [];
    }
    response.push(line);
    followed = false;
  }
  return followed ? faults.concat(thinkingAtEnd(response)) : faults;
}

function thinkingAtEnd(response: readonly ClaudeMessage[]): Fault[] {
  const places = placesOf(response);
  const lastSaid = places.findLastIndex(({ block }) => block.kind !== "thinking" && !block.flaw);
  if (lastSaid < 0) return [];
  return places.slice(lastSaid).filter(({ block }) => block.kind === "thinking").map(({ message, at }) => ({
    code: "dangling-thinking",
    severity: "error",
    index: message.index,
    block: at,
    message: "the response ends in thinking",
  }));
}

/** After a compaction, only the lines that it preserves can be sent again. */
export function forgetter(): Forgetter<Facts> {
  return {
    stillNeeded({ facts: { kind, sidechain, preserved } }, earlier): ClaudeMessage[] | undefined {
      if (kind !== "boundary" || sidechain) return undefined;
      const listed = new Set(preserved?.ids);
      const head = earlier.find(({ id }) => id === preserved?.head)?.index ?? Infinity;
      return earlier.filter((line) => {
        if (isChained(line)) return line.index >= head || listed.has(line.id ?? "");
        return line.facts.kind !== "log" && line.facts.kind !== "queue";
      });
    },
  };
}
