import { MessageSet } from "./message_set.ts";
import type { Message, Place, Session } from "./session.ts";

/** A tool call with its result. */
export interface Step {
  /** Missing for a result whose call is not there. */
  call?: Place;
  /** Further calls with its id that came before any result. Only damage gives these. */
  repeats?: Place[];
  /** The result and the images in it. Two branches can each hold a result for one call. */
  readonly outputs: Place[];
}

/**
 * The steps in these messages, in order. A result belongs to the nearest earlier call with its id, or else to the next:
 * clients sometimes write a result before its call.
 */
export function stepsOf(messages: readonly Message[]): Step[] {
  const steps: Step[] = [], latest = new Map<string, Step>();
  // The index of the latest message of the user's or a tool's.
  let heard = -1;
  for (const message of messages) {
    if (message.role === "user" || message.role === "tool") heard = message.index;
    for (let at = 0; at < message.blocks.length; at++) {
      const block = message.blocks[at];
      if (!isStepBlock(block)) continue;
      let step = block.callId === undefined ? undefined : latest.get(block.callId);
      if (step?.call && block.kind === "call" && !step.outputs.length && step.call.message.index > heard) {
        (step.repeats ??= []).push({ message, at, block });
        continue;
      }
      if (!step || (step.call && block.kind === "call")) {
        steps.push(step = { call: undefined, repeats: undefined, outputs: [] });
        if (block.callId !== undefined) latest.set(block.callId, step);
      }
      if (block.kind === "call") step.call = { message, at, block };
      else step.outputs.push({ message, at, block });
    }
  }
  return steps;
}

/** A call without an id, such as a search that the provider ran, is a step by itself. */
export function isStepBlock({ kind, callId }: Place["block"]): boolean {
  return kind === "call" || kind === "result" || (kind === "image" && callId !== undefined);
}

export function placesOfStep({ call, repeats = [], outputs }: Step): Place[] {
  return call ? [call, ...repeats, ...outputs] : outputs;
}

export function resultOf({ outputs }: Step): Place | undefined {
  return outputs.findLast(({ block }) => block.kind === "result");
}

/** The steps of the thread. */
export function threadSteps({ thread, cache }: Session): readonly Step[] {
  return cache.steps ??= stepsOf(thread);
}

function indexSteps(session: Session): Step[][] {
  const index = new Array<Step[]>(session.messages.length), thread = new MessageSet(session.messages, session.thread);
  const reachesOutside = session.messages.some((message) => !thread.has(message) && message.blocks.some(isStepBlock));
  const add = (step: Step): void => {
    for (const { message, at } of placesOfStep(step)) {
      (index[message.index] ??= new Array<Step>(message.blocks.length))[at] = step;
    }
  };
  // A step can have a part on another branch, or before a compaction.
  (reachesOutside ? stepsOf(session.messages) : threadSteps(session)).forEach(add);
  return index;
}

/** The step that a block belongs to, if it is part of one. */
export function stepAt(session: Session, message: Message, at: number): Step | undefined {
  const index = session.cache.stepIndex ??= indexSteps(session);
  return index[message.index]?.[at];
}
