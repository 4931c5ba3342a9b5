import type { Fault, FaultCode, Severity } from "../../model/fault.ts";
import { missingHeader } from "../shared/missing_header.ts";
import { refusals } from "../shared/refusals.ts";
import { missingFields } from "../shared/required_fields.ts";
import type { CodexMessage } from "./describe.ts";

function lineFault(
  { index }: CodexMessage,
  code: FaultCode,
  severity: Severity,
  message: string,
  block?: number,
): Fault {
  return { code, severity, index, block, message };
}

/** The damage that is particular to rollouts. */
export function faultsOf(
  messages: readonly CodexMessage[],
  thread: readonly CodexMessage[],
  skipped: readonly CodexMessage[],
): Fault[] {
  const header = messages.find(({ facts }) => facts.header);
  return [
    ...missingHeader(messages, "other"),
    ...header ? [...missingFields([header]), ...missingProvider(header), ...missingOrdinals(header, messages)] : [],
    ...missingBase(messages),
    ...skipped.map((line) => lineFault(line, "missing-timestamp", "error", "the line has no timestamp")),
    ...danglingThinking(thread),
    ...repeatedIds(thread),
    ...refusals(
      messages,
      ({ role, facts }) => role === "assistant" || /^(?:compaction|summary|rollback)$/.test(facts.kind),
    ),
  ];
}

function missingProvider(line: CodexMessage): Fault[] {
  const { hasProvider, version } = line.facts.header!;
  if (hasProvider) return [];
  if (line.facts.bare) {
    return [
      lineFault(line, "missing-provider", "error", "the file is in Codex's first format, which it no longer reads"),
    ];
  }
  // Versions before 0.50 never wrote the field, so its absence is no damage, though the terminal UI wants it too.
  const severity = /^0\.[0-4]?\d\./.test(version) ? "warning" : "error";
  return [lineFault(line, "missing-provider", severity, "the header has no model_provider")];
}

/** Codex numbers on from the last line, so only there is a missing ordinal fatal. */
function missingOrdinals(header: CodexMessage, messages: readonly CodexMessage[]): Fault[] {
  if (!header.facts.header!.paginated) return [];
  const records = messages.filter(({ timestamp }) => timestamp !== null);
  const lacking = records.filter(({ facts }) => facts.ordinal === undefined);
  if (!lacking.length) return [];
  const severity = lacking.at(-1) === records.at(-1) ? "error" : "warning";
  const what = lacking.length === 1 ? "the line has" : `${lacking.length} lines from here on have`;
  return [lineFault(lacking[0], "missing-ordinal", severity, `${what} no ordinal`)];
}

/** Where a base was found, its lines follow the header, and their ordinals are below the one at which it ends. */
function missingBase(messages: readonly CodexMessage[]): Fault[] {
  return messages.slice(0, 2).flatMap((line, at) => {
    const base = line.facts.header?.base, next = messages[at + 1]?.facts.ordinal ?? Infinity;
    if (!base || base.ordinal <= 1 || next < base.ordinal) return [];
    const message = `the history before this file is in rollout-…${base.id}.jsonl, which is missing or cut short`;
    return [lineFault(line, "missing-base", "error", message)];
  });
}

/** The API refuses two items with one id. Reasoning is of no use without its id, so a second copy of that must go. */
function repeatedIds(thread: readonly CodexMessage[]): Fault[] {
  const seen = new Set<string>(), faults: Fault[] = [];
  for (const line of thread) {
    if (!line.id?.includes("_") || !line.blocks.length) continue;
    const code = line.blocks[0].kind === "thinking" ? "bad-signature" : "bad-item-id";
    if (seen.has(line.id)) faults.push(lineFault(line, code, "error", `an earlier item has the id ${line.id} too`, 0));
    seen.add(line.id);
  }
  return faults;
}

/** An interrupt leaves reasoning that leads to nothing, and Codex sends it as it is. */
function danglingThinking(thread: readonly CodexMessage[]): Fault[] {
  const sent = thread.filter(({ blocks }) => blocks.length);
  return sent.filter(({ blocks, role }, at) =>
    role === "assistant" && blocks[0].kind === "thinking" && sent[at + 1]?.role !== "assistant"
  ).map((line) => lineFault(line, "dangling-thinking", "warning", "the reasoning leads to no answer or call", 0));
}
