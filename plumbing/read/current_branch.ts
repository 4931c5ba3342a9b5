import { MessagesById } from "../agents/shared/messages_by_id.ts";
import { isSpoken } from "../model/describe_message.ts";
import { MessageSet } from "../model/message_set.ts";
import type { Message, Session } from "../model/session.ts";

/**
 * The thread, after the history that compactions have taken out of it, and without what they have restated.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * assert.deepEqual(currentBranch(session), session.thread, "it was never compacted");
 * ```
 */
export function currentBranch(session: Session): readonly Message[] {
  return session.cache.branch ??= branchOf(session);
}

function branchOf({ messages, thread }: Session): readonly Message[] {
  const summary = thread.findLast((message) => !message.restated && isSummary(message));
  const last = summary ?? thread.find(({ restated }) => restated);
  if (!last) return thread;
  const earlier = historyOf(last, messages), unseen = new Set(thread.map((message) => message.id ?? message));
  for (const message of earlier) unseen.delete(message.id ?? message);
  const branch = earlier.concat(thread.filter((message) => unseen.has(message.id ?? message)));
  if (summary) return branch.filter(({ restated }) => !restated);
  // The user may have gone back before a turn's copy. A turn that is only missing from the thread may be in a log.
  const onBranch = new MessageSet(messages, branch);
  const givenUp = new Set(messages.filter((one) => one.restated && !onBranch.has(one)).map(({ turn }) => turn));
  for (const turn of [null, ...thread.map(({ turn }) => turn)]) givenUp.delete(turn);
  const summarised = branch.findLastIndex((message) => !message.restated && isSummary(message));
  return branch.filter(({ restated, turn }, at) => !restated && (at < summarised || !givenUp.has(turn)));
}

/** Whether a message stands for earlier ones: as a summary, or as a boundary that repeats some of them. */
export function isSummary({ blocks, fixed }: Message): boolean {
  return blocks.some((block) => block.use === "summary" || (fixed && isSpoken(block)));
}

/** `last` and what led to it: by parents where lines have them, else, and across a boundary, by the file's order. */
function historyOf(last: Message, messages: readonly Message[]): Message[] {
  const chain = new MessageSet(messages), responses: string[] = [];
  // A client can write lines a second time, after later ones. Their place is where they were first written.
  const firsts = new MessagesById(messages.slice(0, last.index).reverse());
  const isRepeat = (message: Message): boolean =>
    message.id !== null && message !== last && (firsts.get(message.id) ?? message) !== message;
  let wanted: string | null = null;
  for (let index = last.index; index >= 0; index--) {
    const message = messages[index], { id, fixed } = message;
    if (message.undone || isRepeat(message) || (wanted !== null && id !== wanted)) continue;
    chain.add(message);
    if (message.response !== null && message.response !== responses.at(-1)) responses.push(message.response);
    if (wanted !== null && message.parentId === null && !fixed) break;
    const parentId = message.restated ? null : message.parentId ?? message.follows ?? null;
    let parent = parentId === null ? undefined : firsts.get(parentId);
    // A result can be written before its call.
    for (; parent && parent.index > index && !chain.has(parent); parent = firsts.get(parent.parentId ?? "")) {
      chain.add(parent);
    }
    wanted = parent && parent.index < index ? parent.id : null;
  }
  // Parallel calls can lie beside the chain, before or after the one that it passes through.
  const history = messages.slice(0, last.index + 1);
  const beside = new Set(history.filter((message) => !chain.has(message)).map(({ response }) => response));
  const shared = new Set<string | null>(responses.filter((response) => beside.has(response)));
  return history.filter((message) => chain.has(message) || (shared.has(message.response) && !isRepeat(message)));
}
