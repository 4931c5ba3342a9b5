import { withKind } from "../../model/block.ts";
import { placesOf } from "../../model/bodies.ts";
import type { Fault } from "../../model/fault.ts";
import type { Linked, Revision } from "../../model/format.ts";
import type { Session } from "../../model/session.ts";
import { hiddenBranch } from "../shared/hidden_branch.ts";
import { refusals } from "../shared/refusals.ts";
import type { ClaudeMessage, Facts } from "./describe.ts";
import { type Chain, chainOf, type Thread, threadOf } from "./thread.ts";
import { commandsThatStartWork, restatedLines, turnAnchors } from "./turns.ts";

export interface Links {
  readonly chain: Chain;
  readonly thread: Thread;
}

export type ClaudeSession = Session<Facts, Links>;

export function link(messages: readonly ClaudeMessage[]): Linked<Facts, Links> {
  const chain = chainOf(messages), thread = threadOf(messages, chain);
  const working = commandsThatStartWork(chain.lines), restated = restatedLines(chain);
  const revisions = commandsAsPrompts(working);
  for (const line of restated.keys()) {
    revisions.set(line.index, { ...revisions.get(line.index), restated: true });
    const parent = chain.parentOf(line);
    if (parent?.fixed) revisions.set(parent.index, { follows: parent.facts.follows });
  }
  return {
    thread: thread.lines,
    stranded: [...thread.stranded],
    anchors: turnAnchors(messages, chain, thread, working, restated),
    revisions,
    faults: [
      ...thread.faults,
      ...trailingThinking(thread.lines),
      ...hiddenBranches(messages, chain, thread),
      ...refusals(
        thread.lines,
        ({ role, facts }) => role === "assistant" && facts.kind === "message" && !facts.synthetic,
      ),
    ],
    links: { chain, thread },
  };
}

/** A rewind leaves an explicit pointer, and so is told from a second client's branch. */
function hiddenBranches(messages: readonly ClaudeMessage[], chain: Chain, { lines, path }: Thread): Fault[] {
  const recent = chain.lines.filter(({ index }) => index >= (chain.boundary?.index ?? 0));
  const wasRewound = (tip: ClaudeMessage): boolean => messages.slice(tip.index).some(({ facts }) => facts.explicit);
  return hiddenBranch(recent, lines.filter((line) => path.has(line)), chain.parentOf, wasRewound);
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
