import type { CodexMessage } from "./describe.ts";

/** What lies between one `task_started` and the next, or between two prompts where there are no such events. */
interface Span {
  readonly lines: CodexMessage[];
  /** A prompt that comes now was typed during the turn. */
  open: boolean;
}

/** By index: the index of the line's anchor. A span with no conversation, a manual compaction, is no turn. */
export function turnAnchors(messages: readonly CodexMessage[]): (number | null)[] {
  const spans: Span[] = [], named = new Map<string | undefined, Span>();
  for (const line of messages) {
    const { kind, turnId } = line.facts;
    if (kind === "start" || (kind === "prompt" && !spans.at(-1)?.open)) {
      spans.push({ lines: [], open: kind === "start" });
    }
    if (kind === "start" && turnId !== undefined) named.set(turnId, spans.at(-1)!);
    // The event of a background command can come after its turn has ended.
    const span = named.get(turnId) ?? spans.at(-1);
    if (span && kind === "end") span.open = false;
    if (belongsToTurn(line)) span?.lines.push(line);
  }
  const anchors = new Array<number | null>(messages.length).fill(null);
  for (const { lines } of spans) {
    const anchor = lines.find(({ facts }) => facts.kind === "prompt") ?? lines.find(({ blocks }) => blocks.length);
    if (anchor) { for (const line of lines) anchors[line.index] = anchor.index; }
  }
  return anchors;
}

function belongsToTurn({ fixed, facts: { kind, turnId }, blocks }: CodexMessage): boolean {
  if (fixed || kind === "rollback" || blocks[0]?.use === "summary") return false;
  return kind !== "other" || turnId !== undefined;
}
