import { withKind } from "../../model/block.ts";
import type { Linked, Revision } from "../../model/format.ts";
import type { Session } from "../../model/session.ts";
import { type Branch, branchOf } from "./branch.ts";
import { type Chain, chainOf } from "./chain.ts";
import { type ClaudeMessage, type Facts, isSpeaker } from "./describe.ts";
import { faultsOf } from "./faults.ts";
import { commandsThatStartWork, restatedLines, turnAnchors } from "./turns.ts";

/** What `link` works out, for the writer. */
export interface Links {
  readonly chain: Chain;
  readonly branch: Branch;
}

export type ClaudeSession = Session<Facts, Links>;

export function link(messages: readonly ClaudeMessage[]): Linked<Facts, Links> {
  const chain = chainOf(messages), branch = branchOf(messages, chain);
  const commands = commandsThatStartWork(chain.lines), restated = restatedLines(chain);
  const revisions = commandsAsPrompts(commands);
  for (const line of restated.keys()) {
    revisions.set(line.index, { ...revisions.get(line.index), restated: true });
    const parent = chain.parentOf(line);
    if (parent?.fixed) revisions.set(parent.index, { follows: parent.facts.follows });
  }
  return {
    thread: branch.lines,
    stranded: [...branch.stranded],
    anchors: turnAnchors(messages, chain, branch, commands, restated),
    revisions,
    faults: faultsOf(messages, chain, branch),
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

export function assistantOpener(thread: readonly ClaudeMessage[]): ClaudeMessage | undefined {
  const first = thread.find(isSpeaker);
  return first?.role === "assistant" ? first : undefined;
}
