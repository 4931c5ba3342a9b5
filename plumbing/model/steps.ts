import { placesOf, threadPlaces } from "./bodies.ts";
import { MessageSet } from "./message_set.ts";
import { PlaceMap } from "./place_map.ts";
import type { Message, Place, Session } from "./session.ts";

/** A tool call with its result. */
export interface Step {
  /** Missing for a result whose call is not there. */
  call?: Place;
  /** Further calls with its id that came before any result. Only damage gives these. */
  repeats?: Place[];
  /** The result and the images in it. Two branches can each hold a result for one call. */
  outputs: Place[];
}

/**
 * The steps in these messages, in order. A result belongs to the nearest earlier call with its id, or else to the next:
 * clients sometimes write a result before its call.
 */
export function stepsOf(messages: readonly Message[]): Step[] {
  return stepsAmong(placesOf(messages));
}

function stepsAmong(places: readonly Place[]): Step[] {
  const steps: Step[] = [], latest = new Map<string, Step>();
  // The index of the latest message of the user's or a tool's.
  let lastInput = -1;
  for (const place of places) {
    const { message, block } = place;
    if (message.role === "user" || message.role === "tool") lastInput = message.index;
    if (!isStepBlock(block)) continue;
    let step = block.callId === undefined ? undefined : latest.get(block.callId);
    if (step?.call && block.kind === "call" && !step.outputs.length && step.call.message.index > lastInput) {
      (step.repeats ??= []).push(place);
      continue;
    }
    if (!step || (step.call && block.kind === "call")) {
      step = { call: undefined, repeats: undefined, outputs: [] };
      steps.push(step);
      if (block.callId !== undefined) latest.set(block.callId, step);
    }
    if (block.kind === "call") step.call = place;
    else if (step.outputs.length) step.outputs.push(place);
    // `push` would give an empty array room for 17 elements, and nearly every step has one output.
    else step.outputs = [place];
  }
  return steps;
}

/** The indices of the messages that hold an output of a step which has no call. It makes no steps, to spare memory. */
export function orphanIndices(messages: readonly Message[]): number[] {
  // Nearly every result closes a call, so both sets stay small.
  const open = new Set<string | undefined>(), orphans = new Set<string | undefined>();
  for (const { blocks } of messages) {
    for (const { kind, callId } of blocks) {
      if (kind === "call") open.add(callId);
      else if (callId !== undefined && !open.delete(callId)) orphans.add(callId);
    }
  }
  for (const { blocks } of orphans.size ? messages : []) {
    for (const { kind, callId } of blocks) if (kind === "call") orphans.delete(callId);
  }
  if (!orphans.size) return [];
  return messages.filter(({ blocks }) => blocks.some(({ callId }) => orphans.has(callId))).map(({ index }) => index);
}

/** A call without an id, such as a search that the provider ran, is a step by itself. */
export function isStepBlock({ kind, callId }: Place["block"]): boolean {
  return kind === "call" || kind === "result" || (kind === "image" && callId !== undefined);
}

export function placesOfStep({ call, repeats, outputs }: Step): Place[] {
  if (!call) return outputs;
  // Spreading would give the array room for 17 more.
  return outputs.length === 1 && !repeats ? [call, outputs[0]] : [call, ...repeats ?? [], ...outputs];
}

export function resultOf({ outputs }: Step): Place | undefined {
  for (let at = outputs.length - 1; at >= 0; at--) if (outputs[at].block.kind === "result") return outputs[at];
}

/** The steps of the thread. */
export function threadSteps(session: Session): readonly Step[] {
  return session.cache.steps ??= stepsAmong(threadPlaces(session));
}

/** The step of the thread that a block belongs to, if it is part of one. */
export function threadStepAt(session: Session, place: Pick<Place, "message" | "at">): Step | undefined {
  return (session.cache.threadStepIndex ??= indexSteps(session, threadSteps(session))).get(place);
}

/** The step that a block belongs to, if it is part of one. */
export function stepAt(session: Session, message: Message, at: number): Step | undefined {
  const { cache } = session, place = { message, at }, block = message.blocks[at];
  if (!block || !isStepBlock(block)) return undefined;
  // History can be a thousand times as long as the thread, so its steps are made only when they are needed.
  cache.stepsLeaveThread ??= stepsLeaveThread(session);
  const inThread = cache.stepsLeaveThread ? undefined : threadStepAt(session, place);
  return inThread ?? (cache.stepIndex ??= indexSteps(session, stepsOf(session.messages))).get(place);
}

/** Whether a step of the thread may have a part on another branch, or before a compaction. */
function stepsLeaveThread({ messages, thread }: Session): boolean {
  const inThread = new MessageSet(messages, thread);
  const others = messages.filter((message) => !inThread.has(message) && message.blocks.some(isStepBlock));
  const [fewer, more] = others.length < thread.length ? [others, thread] : [thread, others];
  const ids = new Set(placesOf(fewer).flatMap(({ block }) => block.callId ?? []));
  return ids.size > 0 &&
    more.some(({ blocks }) => blocks.some(({ callId }) => callId !== undefined && ids.has(callId)));
}

function indexSteps(session: Session, steps: readonly Step[]): PlaceMap<Step> {
  const index = new PlaceMap<Step>(session);
  for (const step of steps) for (const place of placesOfStep(step)) index.set(place, step);
  return index;
}
