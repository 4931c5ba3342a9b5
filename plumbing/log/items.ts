import type { Use } from "../model/block.ts";
import { blockText, threadPlaces } from "../model/bodies.ts";
import type { LogSize } from "../model/edit.ts";
import type { PlaceMap } from "../model/place_map.ts";
import type { Place, Session } from "../model/session.ts";
import { placesOfStep, resultOf, type Step, threadStepAt } from "../model/steps.ts";
import { isList } from "./read_list.ts";

/** What a log can stand for: a step, a prompt, the assistant's words, a background task's report, or a list that pare 0.1 left. */
export interface Item {
  /** Where it counts as lying. For a step that is its result, since parallel calls can share a message. */
  readonly place: Place;
  readonly step?: Step;
}

/** What some edits take out of the thread. */
export interface Folds {
  /** It has all blocks of each folded item. */
  readonly sizes: Pick<PlaceMap<LogSize>, "get" | "has">;
  /** Whether a block is folded or dropped. */
  readonly isGone: (place: Place) => boolean;
}

/** Whether a block leaves the conversation without a log standing for it. */
export function isLost({ sizes, isGone }: Folds, place: Place): boolean {
  return !sizes.has(place) && isGone(place);
}

/** The thread's items, in order. */
export function threadItems(session: Session): readonly Item[] {
  return session.cache.items ??= itemsOf(session);
}

function itemsOf(session: Session): Item[] {
  const items: Item[] = [];
  for (const place of threadPlaces(session)) {
    const step = threadStepAt(session, place);
    if (step ? placeOf(step) === place : isFoldableText(session, place)) items.push({ place, step });
  }
  return items;
}

/** The items that the range of a log's call stands for. */
export function itemsBetween(session: Session, from: number, to: number): Item[] {
  return threadItems(session).filter(({ place: { message } }) => message.index >= from && message.index <= to);
}

/** The block that a reference to the step names. */
export function placeOf(step: Step): Place {
  return resultOf(step) ?? step.call ?? step.outputs[0];
}

/** All blocks of an item. */
export function placesOfItem({ place, step }: Item): Place[] {
  return step ? placesOfStep(step) : [place];
}

/** Whether a block that is no part of a step can be folded. */
export function isFoldableText(session: Session, place: Place): boolean {
  const { kind, use } = place.block;
  return kind === "answer" || kind === "prompt" || use === "report" ||
    (use === "note" && isList(blockText(session, place)));
}

export function hasUse(step: Step, use: Use): boolean {
  return step.call?.block.use === use || resultOf(step)?.block.use === use;
}

/** Whether it states the task list, or changes a task. */
export function isTaskStep({ call }: Step): boolean {
  const use = call?.block.use;
  return use === "tasks" || use === "task" || use === "task-done";
}

/** Whether it is what a subagent found. */
export function isReport({ place: { block }, step }: Item): boolean {
  if (!step) return block.use === "report" && block.tool === undefined;
  const isFinished = block.kind === "result" && block.use !== "launch" && !block.failed && block.task === undefined;
  return isFinished && hasUse(step, "delegate");
}

/** An answer without words, of which a log says nothing. */
export function isBlank({ block }: Place): boolean {
  return block.kind === "answer" && block.flaw === "empty-content";
}
