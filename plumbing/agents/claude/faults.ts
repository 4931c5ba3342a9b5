import { placesOf } from "../../model/bodies.ts";
import { type Fault, faultAt } from "../../model/fault.ts";
import { hiddenBranch } from "../shared/hidden_branch.ts";
import { refusals } from "../shared/refusals.ts";
import type { Branch } from "./branch.ts";
import type { Chain } from "./chain.ts";
import { type ClaudeMessage, isResponse, isSpeaker } from "./describe.ts";

/** The damage that is particular to Claude Code's sessions. */
export function faultsOf(messages: readonly ClaudeMessage[], chain: Chain, branch: Branch): Fault[] {
  return [
    ...branch.faults,
    ...trailingThinking(branch.lines),
    ...hiddenBranches(messages, chain, branch),
    ...refusals(branch.lines, isResponse),
  ];
}

/** A rewind leaves an explicit pointer, and so is told from a second client's branch. */
function hiddenBranches(messages: readonly ClaudeMessage[], chain: Chain, { lines, onPath }: Branch): Fault[] {
  const { boundary } = chain,
    recent = boundary ? chain.lines.filter(({ index }) => index >= boundary.index) : chain.lines;
  const wasRewound = (tip: ClaudeMessage): boolean => messages.slice(tip.index).some(({ facts }) => facts.explicit);
  return hiddenBranch(recent, lines.filter((line) => onPath.has(line)), chain.parentOf, wasRewound);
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
  const last = response.at(-1)?.blocks.at(-1);
  if (last && last.kind !== "thinking" && !last.flaw) return [];
  const places = placesOf(response);
  const lastSaid = places.findLastIndex(({ block }) => block.kind !== "thinking" && !block.flaw);
  if (lastSaid < 0) return [];
  return places.slice(lastSaid).filter(({ block }) => block.kind === "thinking")
    .map((place) => faultAt(place, "dangling-thinking", "error", "the response ends in thinking"));
}
