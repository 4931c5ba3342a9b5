import { contextTokens } from "../model/context_tokens.ts";
import type { Fault } from "../model/fault.ts";
import { assistantOpener } from "../model/format.ts";
import { type Message, type Session, UNREADABLE } from "../model/session.ts";
import { blockFaults } from "./check/block_faults.ts";
import { explainRefusal } from "./check/explain_refusal.ts";
import { rulesOf } from "./check/rules.ts";
import { stepFaults } from "./check/step_faults.ts";

/** Counters may exceed the content by a system prompt and tools, and by the estimate's error. */
const USAGE_ALLOWANCE = 120_000;

/**
 * Everything that would break or shorten a resume, in file order. `fsck` prints this, and `writeFork` obeys it.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * assert.deepEqual(checkSession(session), []);
 * ```
 */
export function checkSession(session: Session): Fault[] {
  return [...session.cache.faults ??= faultsOf(session)];
}

function faultsOf(session: Session): Fault[] {
  const rules = rulesOf(session);
  const faults = [
    ...unreadableLines(session),
    ...splitRecords(session),
    ...session.linkFaults,
    ...misnamed(session),
    ...assistantFirst(session),
    ...stepFaults(session, rules),
    ...blockFaults(session, rules),
    ...staleUsage(session),
  ];
  return explainRefusal(session, faults).sort((a, b) => a.index - b.index);
}

export function unreadableLines({ messages }: Session): Fault[] {
  const problem = ({ index, type }: Message): string =>
    type !== UNREADABLE
      ? "a torn line runs into this one"
      : index === messages.length - 1
      ? "the last line is torn"
      : "the line is not a JSON object";
  return messages.filter(({ type, torn, split }) => torn || (type === UNREADABLE && !split))
    .map((line) => ({ code: "unreadable-line", severity: "error", index: line.index, message: problem(line) }));
}

function splitRecords({ messages }: Session): Fault[] {
  const message = "the record shares its line, or has raw line breaks or control characters";
  return messages.filter(({ type, split }) => split && type !== UNREADABLE)
    .map(({ index }) => ({ code: "split-record", severity: "error", index, message }));
}

function misnamed(session: Session): Fault[] {
  const message = session.agent.store.misnamed?.(session);
  return message ? [{ code: "wrong-id", severity: "error", index: 0, message }] : [];
}

function assistantFirst({ agent, thread }: Session): Fault[] {
  const opener = assistantOpener(agent.format, thread), message = "the conversation starts with the assistant";
  return opener ? [{ code: "assistant-first", severity: "error", index: opener.index, message }] : [];
}

function staleUsage(session: Session): Fault[] {
  const { usage = 0 } = session.about, last = session.thread.at(-1);
  if (!last || usage <= USAGE_ALLOWANCE) return [];
  const context = contextTokens(session, session.thread);
  if (usage <= 2 * context + USAGE_ALLOWANCE) return [];
  const message = `the usage counters claim ${usage} tokens, and the content is about ${context}`;
  return [{ code: "stale-usage", severity: "error", index: last.index, message }];
}
