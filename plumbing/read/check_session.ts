import { threadPlaces } from "../model/bodies.ts";
import { contextTokens } from "../model/context_tokens.ts";
import type { Fault, FaultCode, Severity } from "../model/fault.ts";
import { type Message, type Place, type Session, UNREADABLE } from "../model/session.ts";
import { resultOf, threadSteps } from "../model/steps.ts";
import { isClaude } from "../tokens/rates.ts";

/** With more images than this in a request, the Messages API takes none with a side over `MANY_IMAGES_SIDE`. */
const MANY_IMAGES = 20;
const MANY_IMAGES_SIDE = 2000;
/** Counters may exceed the content by a system prompt and tools, and by the estimate's error. */
const USAGE_ALLOWANCE = 120_000;

const FLAWS: Partial<Record<FaultCode, string>> = {
  "empty-content": "it has no text",
  "empty-error": "the result is empty where the API wants text",
  "lone-surrogate": "its text has half of a character",
  "bad-signature": "the thinking has no whole signature",
  "oversized-image": "the image is larger than the API takes",
};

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
  return [
    ...unreadableLines(session),
    ...session.linkFaults,
    ...assistantFirst(session),
    ...unpaired(session),
    ...flaws(session),
    ...staleUsage(session),
  ]
    .sort((a, b) => a.index - b.index);
}

function faultAt({ message: { index }, at }: Place, code: FaultCode, severity: Severity, message: string): Fault {
  return { code, severity, index, block: at, message };
}

export function unreadableLines({ messages }: Session): Fault[] {
  const problem = ({ index, type }: Message): string =>
    type !== UNREADABLE
      ? "a torn line runs into this one"
      : index === messages.length - 1
      ? "the last line is torn"
      : "the line is not a JSON object";
  return messages.filter(({ type, torn }) => torn || type === UNREADABLE)
    .map((line) => ({ code: "unreadable-line", severity: "error", index: line.index, message: problem(line) }));
}

function assistantFirst({ agent, thread }: Session): Fault[] {
  const opener = agent.format.assistantOpener?.(thread), message = "the conversation starts with the assistant";
  return opener ? [{ code: "assistant-first", severity: "error", index: opener.index, message }] : [];
}

function unpaired(session: Session): Fault[] {
  const { agent, thread } = session;
  const faults: Fault[] = [];
  const lastPrompt = thread.findLast(({ blocks }) => blocks.some(({ kind }) => kind === "prompt"))?.index ?? -1;
  for (const step of threadSteps(session)) {
    const { call } = step, result = resultOf(step);
    if (!call && result?.block.callId !== undefined) {
      faults.push(faultAt(result, "orphan-result", "error", `the result for ${result.block.callId} has no call`));
    } else if (call?.block.callId !== undefined && !result) {
      // A call of the last turn may still be running.
      const severity = agent.format.answersCalls || call.message.index > lastPrompt ? "warning" : "error";
      faults.push(
        faultAt(call, "unanswered-call", severity, `the ${call.block.tool} call ${call.block.callId} has no result`),
      );
    }
  }
  return faults;
}

function flaws(session: Session): Fault[] {
  const { about } = session;
  const places = threadPlaces(session),
    faults: Fault[] = [],
    limitsImages = about.model === undefined || isClaude(about.model);
  const crowded = places.filter(({ block }) => block.kind === "image").length > MANY_IMAGES;
  for (const place of places) {
    const { kind, pixels } = place.block;
    const tooWide = crowded && pixels && Math.max(pixels.width, pixels.height) > MANY_IMAGES_SIDE;
    const code = tooWide ? "oversized-image" : place.block.flaw;
    if (!code || (code === "oversized-image" && !limitsImages)) continue;
    // Models do answer with blank text, and the clients leave that out.
    const severity = code === "empty-content" && kind === "answer" ? "warning" : "error";
    faults.push(faultAt(place, code, severity, FLAWS[code] ?? code));
  }
  return faults;
}

function staleUsage(session: Session): Fault[] {
  const { usage = 0 } = session.about, last = session.thread.at(-1);
  if (!last || usage <= USAGE_ALLOWANCE) return [];
  const context = contextTokens(session, session.thread);
  if (usage <= 2 * context + USAGE_ALLOWANCE) return [];
  const message = `the usage counters claim ${usage} tokens, and the content is about ${context}`;
  return [{ code: "stale-usage", severity: "error", index: last.index, message }];
}
