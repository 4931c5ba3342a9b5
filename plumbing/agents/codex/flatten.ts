import type { Forgetter } from "../../model/format.ts";
import { MessageSet } from "../../model/message_set.ts";
import { FORGOTTEN } from "../../model/session.ts";
import type { CodexMessage, Facts } from "./describe.ts";
import { historyOf } from "./history.ts";
import type { CodexSession } from "./link.ts";

/** What is sent, with its events, and what it needs of the lines before the last compaction. */
export function flatten({ messages }: CodexSession): CodexMessage[] {
  const { standing, thread, compaction } = historyOf(messages), from = compaction?.index ?? 0;
  const promptFollows = thread.some(({ index, facts }) => index > from && facts.kind === "prompt");
  const earlier = standing.filter(({ index }) => index < from);
  const needed = new MessageSet(messages, thread.concat(carriedOver(earlier, !promptFollows)));
  const counter = standing.findLast(({ facts }) => facts.kind === "usage" && facts.count !== undefined);
  const idle = idleStart(standing);
  return standing.filter((line, at) => {
    if (line === idle) return false;
    if (line.facts.kind === "usage") return line === counter;
    return line.index >= from || needed.has(line) ||
      (line.facts.shows === "prompt" && at > 0 && needed.has(standing[at - 1]));
  });
}

/** The start of a last turn that has nothing in it yet, as when a hook runs. Codex would show it as interrupted. */
function idleStart(standing: readonly CodexMessage[]): CodexMessage | undefined {
  const last = standing.findLast(({ role, facts: { kind } }) =>
    role !== "system" || kind === "start" || kind === "end"
  );
  return last?.facts.kind === "start" ? last : undefined;
}

/**
 * The lines before a compaction that a fork keeps: the header, the latest settings, records of unknown type, and the
 * start of the compaction's turn. If that turn was under way, or `lastPrompt` asks for it, also the latest prompt with
 * its events: Codex lists no session that shows none.
 */
function carriedOver(earlier: readonly CodexMessage[], lastPrompt: boolean): CodexMessage[] {
  const latest = new Map<string | undefined, CodexMessage>();
  const header = earlier.find(({ facts }) => facts.kind === "header");
  let turn: CodexMessage[] = [], prompted: CodexMessage[] = [];
  for (const line of earlier) {
    const { kind, name, shows } = line.facts;
    if (kind === "setting") latest.set(name, line);
    else if (kind === "header" && line.id === header!.id) latest.set(kind, line);
    else if (kind === "start" || (kind === "prompt" && turn[0]?.facts.kind !== "start")) turn = [line];
    else if (kind === "prompt" || kind === "end" || shows === "prompt") turn.push(line);
    if (kind === "prompt") prompted = turn;
  }
  const running = turn.at(-1)?.facts.kind !== "end";
  const kept = new Set([header, ...latest.values(), ...running ? turn : [], ...lastPrompt ? prompted : []]);
  return earlier.filter((line) => kept.has(line) || isForeign(line) || (line.index < 2 && line.facts.header?.base));
}

function isForeign({ type, facts: { kind, bare, turnId } }: CodexMessage): boolean {
  return kind === "other" && !bare && turnId === undefined && type !== "compacted" && type !== FORGOTTEN;
}

/** After a compaction, a flat fork needs only the few earlier lines that it carries over. */
export function forgetter(): Forgetter<Facts> {
  const compacts = ({ facts }: CodexMessage): boolean => facts.kind === "compaction";
  return {
    stillNeeded: (line, earlier) => compacts(line) ? carriedOver(historyOf(earlier).standing, true) : undefined,
    // A rollback can undo the compaction at which the lines before it were given up.
    needsForgotten: (remembered) => historyOf(remembered).undone.some((lines) => lines.some(compacts)),
  };
}
