import { agentOf, type Entry } from "../../plumbing/find/ls_sessions.ts";
import type { Match } from "../../plumbing/find/search/find_matches.ts";

/** The best `count` of a session's matches, the best first. */
export function bestMatches(matches: readonly Match[], count: number): Match[] {
  return matches.toSorted((a, b) => a.rank - b.rank).slice(0, count);
}

/** Who a match's words are from, as a person is told. */
export function speakerOf({ kind }: Pick<Match, "kind">, entry: Entry): string {
  switch (kind) {
    case "prompt":
      return "You";
    case "answer":
      return agentOf(entry).label;
    case "thinking":
      return "Thinking";
    case "call":
      return "Tool call";
    case "result":
    case "image":
      return "Tool output";
    case "injected":
      return "Context";
  }
}
