import type { CopilotMessage } from "./describe.ts";
import type { LineKind } from "./kinds.ts";

/** The events that a resume sends, in that order. */
export interface SentWindow {
  /** What the last compaction repeats from before it: every prompt, and the latest skill. */
  readonly repeated: readonly CopilotMessage[];
  /** The event that cleared the context, if one did, or else the last compaction's start and its summary. */
  readonly boundary: readonly CopilotMessage[];
  /** The conversation from there on. */
  readonly following: readonly CopilotMessage[];
  /** The index of the first event that is not summarised. */
  readonly from: number;
}

const SENT = new Set<LineKind>(["prompt", "aside", "response", "result"]);

export function sentWindow(events: readonly CopilotMessage[]): SentWindow {
  const last = (kind: LineKind, before = events.length): number =>
    events.findLastIndex(({ facts }, at) => facts.kind === kind && at < before);
  const sentFrom = (from: number): CopilotMessage[] => events.slice(from).filter(({ facts }) => SENT.has(facts.kind));
  const cleared = last("cleared"), summary = last("compaction");
  if (summary <= cleared) {
    const boundary = cleared < 0 ? [] : [events[cleared]];
    return { repeated: [], boundary, following: sentFrom(cleared + 1), from: cleared + 1 };
  }
  // A compaction runs in the background, and keeps what was said meanwhile.
  const start = last("compaction-start", summary), hasStart = start > Math.max(cleared, last("compaction", summary));
  const from = hasStart ? unansweredAt(events, start) : summary;
  const earlier = events.slice(cleared + 1, from), skill = earlier.findLast(({ facts }) => facts.kind === "skill");
  return {
    repeated: earlier.filter((event) => event.facts.outlivesCompaction || event === skill),
    boundary: hasStart ? [events[start], events[summary]] : [events[summary]],
    following: sentFrom(from),
    from,
  };
}

/** The position of the response whose calls were still running at `start`, or else `start`. */
function unansweredAt(events: readonly CopilotMessage[], start: number): number {
  const answered = new Set<string | undefined>();
  for (let at = start - 1; at >= 0; at--) {
    const { facts: { kind }, blocks } = events[at];
    if (kind === "prompt" || kind === "compaction" || kind === "cleared") break;
    if (kind === "result") answered.add(blocks[0].callId);
    if (kind !== "response") continue;
    const running = blocks.filter(({ kind, callId }) => kind === "call" && !answered.has(callId));
    const ends = ({ facts, blocks: [result] }: CopilotMessage): boolean =>
      facts.kind === "result" && running.some(({ callId }) => callId === result.callId);
    return events.slice(start).some(ends) ? at : start;
  }
  return start;
}
