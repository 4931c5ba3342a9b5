import { withKind } from "../../model/block.ts";
import { placesOf } from "../../model/bodies.ts";
import { type Fault, faultAt } from "../../model/fault.ts";
import type { Linked, Revision } from "../../model/format.ts";
import type { Session } from "../../model/session.ts";
import { refusals } from "../shared/faults.ts";
import { hiddenBranch } from "../shared/hidden_branch.ts";
import { branchOf } from "./branch.ts";
import { callFinder, type Chain, chainOf } from "./chain.ts";
import { type ClaudeMessage, type Facts, isResponse, isSpeaker } from "./describe.ts";
import { commandsThatStartWork, restatedLines, turnAnchors } from "./turns.ts";
import type { Branch } from "./walk.ts";

/** What `link` works out, for the writer. */
export interface Links {
  readonly chain: Chain;
  readonly branch: Branch;
}

export type ClaudeSession = Session<Facts, Links>;

export function link(messages: readonly ClaudeMessage[]): Linked<Facts, Links> {
  const chain = chainOf(messages), findCall = callFinder(chain), branch = branchOf(messages, chain, findCall);
  const commands = commandsThatStartWork(chain.lines), restated = restatedLines(chain);
  const revisions = commandsAsPrompts(commands);
  for (const line of restated.keys()) {
    revisions.set(line.index, { ...revisions.get(line.index), restated: true });
    const parent = chain.parentOf(line);
    if (parent?.fixed) revisions.set(parent.index, { follows: parent.facts.follows });
  }
  const faults = [
    ...branch.faults,
    ...trailingThinking(branch.lines),
    ...hiddenBranches(messages, chain, branch),
    ...refusals(branch.lines, isResponse),
  ];
  return {
    thread: branch.lines,
    stranded: [...branch.stranded],
    anchors: turnAnchors(messages, chain, branch, findCall, commands, restated),
    revisions,
    faults,
    links: { chain, branch },
  };
}

/** A slash command that starts work is the user's prompt. */
function commandsAsPrompts(commands: ReadonlySet<ClaudeMessage>): Map<number, Revision<Facts>> {
  const revisions = new Map<number, Revision<Facts>>();
  for (const { index, facts, blocks } of commands) {
    if (facts.kind !== "command") continue;
    revisions.set(index, { blocks: blocks.map((block, at) => at ? block : withKind(block, "prompt")) });
  }
  return revisions;
}

/** A rewind leaves an explicit pointer, and so is told from a second client's branch. */
function hiddenBranches(messages: readonly ClaudeMessage[], chain: Chain, { lines, onPath }: Branch): Fault[] {
  const { boundary } = chain;
  const recent = boundary ? chain.lines.filter(({ index }) => index >= boundary.index) : chain.lines;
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
