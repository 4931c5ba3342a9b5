import type { Branch } from "./branch.ts";
import type { LineKind, PiMessage } from "./describe.ts";

const CONTENT = new Set<LineKind>(["prompt", "response", "result", "aside", "skipped"]);

/** By index: the index of the prompt that caused the entry. Settings and summaries have none. */
export function turnAnchors(
  messages: readonly PiMessage[],
  { sequential, entries, ids, breaks }: Branch,
): (number | null)[] {
  const anchors = new Array<number | null>(messages.length).fill(null);
  // By index: the nearest content at or above an entry.
  const latest = new Array<PiMessage | undefined>(messages.length).fill(undefined);
  let previous: PiMessage | undefined;
  for (const entry of entries) {
    const named = sequential ? undefined : breaks.get(entry)?.bridge ?? ids.get(entry.parentId ?? "");
    const parent = named && named.index < entry.index ? named : previous, above = parent && latest[parent.index];
    previous = entry;
    latest[entry.index] = CONTENT.has(entry.facts.kind) ? entry : above;
    if (latest[entry.index] !== entry) continue;
    const original = entry.facts.copyOf === undefined ? undefined : ids.get(entry.facts.copyOf);
    anchors[entry.index] = original ? anchors[original.index] : null;
    if (anchors[entry.index] !== null) continue;
    const inherited = above ? anchors[above.index] : null;
    const isSteering = above !== undefined && inherited !== null && steers(entry, above, messages[inherited]);
    if (entry.facts.kind === "prompt" && !isSteering) anchors[entry.index] = entry.index;
    else anchors[entry.index] = inherited ?? (entry.role === "assistant" ? entry.index : null);
  }
  return anchors;
}

/** Whether a prompt was typed while the turn that `anchor` started was still running its tools. */
function steers({ facts: { typed = NaN } }: PiMessage, above: PiMessage, anchor: PiMessage): boolean {
  if (above.facts.kind !== "result") return false;
  return typed > Date.parse(anchor.timestamp ?? "") && typed < Date.parse(above.timestamp ?? "");
}
