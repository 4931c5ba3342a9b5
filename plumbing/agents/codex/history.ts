import type { CodexMessage, LineKind } from "./describe.ts";

/** What Codex makes of a rollout's lines. */
export interface History {
  /** The lines that no rollback has discarded. */
  readonly standing: readonly CodexMessage[];
  /** For each rollback, the lines that it discards and then its own. */
  readonly undone: readonly (readonly CodexMessage[])[];
  /** The last compaction that stands. */
  readonly compaction?: CodexMessage;
  /** The lines that are sent. */
  readonly thread: readonly CodexMessage[];
}

const SENT: ReadonlySet<LineKind> = new Set(["prompt", "context", "item", "compaction", "summary"]);

export function historyOf(messages: readonly CodexMessage[]): History {
  const { standing, undone } = applyRollbacks(messages);
  let thread: CodexMessage[] = [], compaction: CodexMessage | undefined;
  for (const line of standing) {
    const { kind } = line.facts;
    if (kind === "compaction" || kind === "summary") {
      thread = kind === "summary" ? thread.filter(({ facts }) => /^(?:prompt|compaction)$/.test(facts.kind)) : [];
      compaction = line;
    }
    if (SENT.has(kind)) thread.push(line);
  }
  return { standing, undone, compaction, thread };
}

/** A rollback counts prompts, and undoes any compaction among them. Settings stay, and so does the first context. */
function applyRollbacks(messages: readonly CodexMessage[]): Pick<History, "standing" | "undone"> {
  const standing: CodexMessage[] = [], undone: CodexMessage[][] = [], turnStarts: number[] = [];
  let start: number | undefined;
  for (const line of messages) {
    const { kind, count = 0 } = line.facts;
    if (kind === "prompt") turnStarts.push(start ?? standing.length);
    if (kind === "start") start = standing.length;
    else if (kind === "prompt" || kind === "end" || kind === "rollback") start = undefined;
    if (kind !== "rollback") {
      standing.push(line);
      continue;
    }
    const [from = standing.length] = turnStarts.splice(Math.max(0, turnStarts.length - count));
    const discarded: CodexMessage[] = [];
    let opening = turnStarts.length === 0;
    for (const earlier of standing.splice(from)) {
      const { kind } = earlier.facts;
      opening &&= kind !== "prompt";
      const stays = kind === "setting" || kind === "header" || (opening && (kind === "context" || kind === "world"));
      if (stays) standing.push(earlier);
      else discarded.push(earlier);
    }
    undone.push([...discarded, line]);
  }
  return { standing, undone };
}
