import { PareError } from "../../errors.ts";
import { asObject, type Json } from "../../jsonl/json.ts";
import { contextTokens } from "../../model/context_tokens.ts";
import type { Compactor, History, HistoryLine, Remains } from "../../model/extension.ts";
import { wrapNote } from "../../model/note.ts";
import { isClaude } from "../../tokens/rates.ts";
import type { Facts } from "./describe.ts";
import type { Links, PiSession } from "./link.ts";
import { nodesOf } from "./parts.ts";

export const compactor: Compactor<Facts, Links> = { history, lastWritten };

/** The tokens around a call and its result, if they are as many as for Claude. */
const UNKNOWN_FRAMING = 80;
const LEAD = "These are the prompts and answers. The tool calls are sent only while pare's extension is loaded.";

/**
 * The data of the entries that are to carry the history, and the text that Pi sends in their place when the extension
 * is missing. That text goes out as the user's.
 */
function history({ source, fork, summary, lines, retold }: Remains<Facts, Links>, { leaf }: Json): History {
  if (leaf !== undefined && leaf !== source.links.path.at(-1)?.id) {
    throw new PareError("not-held", `${source.path} does not end where Pi's conversation does`);
  }
  const entries = lines.filter(({ message }) => message.blocks.length).map((line) => {
    const replacement = fork.links.edits.get(line.message)?.facts.replacement;
    const message = { ...messageOf(line), ...replacement ? { content: nodesOf(replacement) } : {} };
    return { copyOf: line.origin?.id ?? undefined, timestamp: line.record.timestamp, message };
  });
  const text = wrapNote(`${LEAD}\n\n${retold()}`), tokens = contextTokens(fork, lines.map(({ message }) => message));
  if (summary === undefined) return { history: { entries, summary: text }, tokens };
  const tokensBefore = contextTokens(source, source.thread), now = new Date();
  const message = { role: "compactionSummary", summary, tokensBefore, timestamp: now.getTime() };
  const opening = { timestamp: now.toISOString(), message };
  return {
    history: { entries: [opening, ...entries], summary: `${summary}\n\n${text}` },
    tokens,
    margin: marginOf(source, lines),
  };
}

/** Pi runs many models whose framing of a step is not known, and the record of a long life has many small steps. */
function marginOf({ rates, about: { model = "" } }: PiSession, lines: readonly HistoryLine<Facts>[]): number {
  if (isClaude(model) || /gpt|codex|^o\d/i.test(model)) return 0;
  const calls = lines.flatMap(({ message }) => message.blocks).filter(({ kind }) => kind === "call");
  return calls.length * (UNKNOWN_FRAMING - rates.perStep);
}

/** Pi names any entry of its branch. A failed response is in no thread, and a compaction stands at its start. */
function lastWritten({ thread, links: { path } }: PiSession, _held: Json, id: string): string | undefined {
  const sent = new Set(thread), at = path.findLastIndex((entry) => entry.id === id);
  return path.slice(0, at + 1).findLast((entry) => sent.has(entry) && entry.facts.kind !== "compaction")?.id ??
    undefined;
}

/** The message that Pi makes of an entry. */
function messageOf({ record }: HistoryLine<Facts>): Json {
  const { type, customType, content, display, summary, fromId, tokensBefore } = record;
  const timestamp = Date.parse(String(record.timestamp)) || 0;
  switch (type) {
    case "custom_message":
      return { role: "custom", customType, content, display, timestamp };
    case "branch_summary":
      return { role: "branchSummary", summary, fromId, timestamp };
    case "compaction":
      return { role: "compactionSummary", summary, tokensBefore, timestamp };
    default:
      return asObject(record.message);
  }
}
