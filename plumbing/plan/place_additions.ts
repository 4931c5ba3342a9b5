import { MessageSet } from "../model/message_set.ts";
import { type Addition, isDropped, isRemoved, type PlacedAddition, type Plan } from "../model/plan.ts";
import type { Message, Session } from "../model/session.ts";
import { resultOf, threadSteps } from "../model/steps.ts";

/**
 * Puts additions into a plan that has all its drops. Each moves on until it parts no call from its result, no thinking
 * from what it led to, and no response.
 */
export function placeAdditions(session: Session, plan: Plan, wanted: readonly PlacedAddition[]): void {
  if (!wanted.length) return;
  const asked = Map.groupBy(wanted, ({ after }) => positionInThread(session, after));
  const written = new MessageSet(session.messages, plan.sequence), afterGap = messagesAfterGaps(session, plan);
  let waiting: Addition[] = [];
  // A flat fork is one chain, so a dropped message can mark the place. Any other needs a message to link to.
  let host: Message | undefined;
  const put = (message: Message, side: "before" | "after"): void => {
    const change = plan.changes.of(message);
    change[side] = [...change[side], ...waiting];
    waiting = [];
  };
  for (const message of session.thread) {
    if (afterGap.has(message) && waiting.length) {
      if (plan.flat && host) put(host, "after");
      else if (message.role !== "system") put(message, "before");
    }
    // Lines that say nothing may end the turn, and a log must stay in its own.
    const holdsBack = plan.flat && waiting[0]?.kind === "step" && !hasKeptBlocks(plan, message);
    if (!holdsBack && (plan.flat ? written.has(message) : !isDropped(plan, message))) host = message;
    for (const { addition } of asked.get(message) ?? []) waiting.push(addition);
  }
  if (waiting.length && host) put(host, "after");
}

function hasKeptBlocks(plan: Plan, message: Message): boolean {
  return message.blocks.some((_, at) => !isRemoved(plan, message, at));
}

/** The message itself if it is in the thread, or else the one of the thread that was written just before it. */
export function positionInThread({ thread }: Session, message: Message): Message | undefined {
  if (message.live) return message;
  let nearest: Message | undefined;
  for (const other of thread) if (other.index <= message.index && other.index >= (nearest?.index ?? 0)) nearest = other;
  // What was compacted away lies before all of the thread. Its summary comes first all the same.
  return nearest ?? thread.find(({ blocks }) => blocks.length);
}

/** The messages that stay, and before which something can stand. */
function messagesAfterGaps(session: Session, plan: Plan): MessageSet {
  // By index: the kept calls that the message makes, less the results that it gives.
  const balance = new Int32Array(session.messages.length), found = new MessageSet(session.messages);
  for (const step of threadSteps(session)) {
    const { call } = step, result = resultOf(step);
    if (!call || !result || isRemoved(plan, call.message, call.at)) continue;
    balance[call.message.index]++;
    balance[result.message.index]--;
  }
  let openCalls = 0, afterThinking = false, response: string | null = null;
  for (const message of session.thread) {
    const last = message.blocks.findLast((_, at) => !isRemoved(plan, message, at));
    if (!last) continue;
    const sameResponse = response !== null && message.response === response;
    if (openCalls === 0 && !afterThinking && !sameResponse) found.add(message);
    openCalls += balance[message.index];
    afterThinking = last.kind === "thinking";
    if (message.role === "assistant") response = message.response;
  }
  return found;
}
