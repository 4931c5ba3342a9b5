import type { Match } from "../../plumbing/find/search/find_matches.ts";
import type { Agent } from "../../plumbing/model/agent.ts";
import type { BlockKind } from "../../plumbing/model/block.ts";

/** The best `count` of a session's matches, the best first. Output that was pasted again and again is shown once. */
export function bestMatches(matches: readonly Match[], count: number): Match[] {
  const bySnippet = Map.groupBy(matches.toSorted((a, b) => a.rank - b.rank), ({ snippet }) => snippet);
  return [...bySnippet.values()].slice(0, count).map(([first]) => first);
}

const SPEAKERS = {
  prompt: "You",
  thinking: "Thinking",
  call: "Tool call",
  result: "Tool output",
  image: "Tool output",
  injected: "Context",
};

/** Who a block's words are from, as a person is told. */
export function speakerOf(kind: BlockKind, agent: Agent): string {
  return kind === "answer" ? agent.label : SPEAKERS[kind];
}
