import { messageTokens } from "../../model/context_tokens.ts";
import { messageNumbers } from "../../model/describe_message.ts";
import type { Message, Session } from "../../model/session.ts";
import { missingCalls } from "../../plan/pair_closure.ts";
import { findTriggers, type Trigger } from "./triggers.ts";

/** A message that is worth cutting. */
export interface Suggestion {
  /** The message to cut. */
  readonly message: Message;
  /** As `cut` takes it. */
  readonly number: number;
  /** The sum of its triggers' scores. */
  readonly score: number;
  /** The strongest first, and no id twice. */
  readonly triggers: readonly Trigger[];
  /** What to select, in file order: the message, and for a result its call. */
  readonly selection: readonly Message[];
}

/**
 * The live messages on which a trigger fires, best first. It reads nothing but the session, and changes nothing.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * const [best] = suggestions(session);
 * assert(best.selection.includes(best.message));
 * ```
 */
export function suggestions(session: Session): Suggestion[] {
  const numbers = messageNumbers(session);
  const fired = Map.groupBy(findTriggers(session), ([message]) => message);
  return [...fired].filter(([message]) => numbers.has(message) && !message.fixed).map(([message, findings]) => {
    const triggers = findings.map(([, trigger]) => trigger).sort((a, b) => b.score - a.score)
      .filter(({ id }, at, all) => all.findIndex((other) => other.id === id) === at);
    const selection = [...new Set([message, ...missingCalls(session, [message]).map(({ call }) => call)])]
      .sort((a, b) => a.index - b.index);
    return {
      message,
      number: numbers.get(message)!,
      score: Math.round(100 * triggers.reduce((sum, { score }) => sum + score, 0)) / 100,
      triggers,
      selection,
    };
  }).sort((a, b) =>
    b.score - a.score || messageTokens(session, b.message) - messageTokens(session, a.message) || a.number - b.number
  );
}
