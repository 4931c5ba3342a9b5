import { blockText, threadPlaces } from "../model/bodies.ts";
import type { Place, Session } from "../model/session.ts";
import { resultOf, type Step, threadSteps } from "../model/steps.ts";
import { isTaskStep } from "./items.ts";

/** A command or a subagent that went on after its step. */
export interface Work {
  /** The ids that it has had. A script of Codex's has one while it waits for a command, which has another. */
  readonly ids: string[];
  /** Missing if an older log stands for that step. */
  readonly start?: Step;
  /** The result, or the word from the client, that told of its end. */
  end?: Place;
}

/** All background work of a thread. */
export interface Background {
  readonly works: readonly Work[];
  /** For the step that started each, and those that polled or stopped it. */
  readonly byStep: ReadonlyMap<Step, Work>;
}

/** A script may print a process's id in any form. It is looked for in the results of so many steps before its poll. */
const NEAR_STEPS = 10;

const known = new WeakMap<Session, Background>();

export function backgroundOf(session: Session): Background {
  return known.getOrInsertComputed(session, findBackground);
}

function findBackground(session: Session): Background {
  const steps = threadSteps(session), works: Work[] = [], byStep = new Map<Step, Work>();
  const byId = new Map<string, Work>();
  const add = (id: string, start?: Step): Work => {
    const work = { ids: [id], start };
    works.push(work);
    byId.set(id, work);
    if (start) byStep.set(start, work);
    return work;
  };
  const follow = (step: Step, at: number): void => {
    const { use, task: addressed } = step.call!.block, result = resultOf(step), running = result?.block.task;
    if (addressed === undefined || use === "launch") {
      const id = running || (result && !result.block.failed && addressed);
      if (id) add(id, step);
      else if (use === "poll" && result) endReported(session, works, result);
      return;
    }
    const work = byId.get(addressed) ?? add(addressed, printerOf(session, steps, at, addressed));
    if (use !== undefined) byStep.set(step, work);
    if (result && running === undefined) work.end ??= result;
    else if (running && running !== addressed) {
      work.ids.push(running);
      byId.set(running, work);
    }
  };
  const notices = threadPlaces(session).filter(({ block }) => block.kind === "injected" && block.task !== undefined);
  let told = 0;
  const noteEnds = (before: number): void => {
    for (; told < notices.length && notices[told].message.index < before; told++) {
      const id = notices[told].block.task!;
      (byId.get(id) ?? add(id)).end ??= notices[told];
    }
  };
  for (const [at, step] of steps.entries()) {
    if (!step.call || isTaskStep(step)) continue;
    noteEnds(step.call.message.index);
    follow(step, at);
  }
  noteEnds(Infinity);
  return { works, byStep };
}

/** A wait for any subagent names those that have ended. */
function endReported(session: Session, works: readonly Work[], result: Place): void {
  if (result.block.use !== "delegate") return;
  const text = blockText(session, result);
  for (const work of works) if (text.includes(`"${work.ids[0]}"`)) work.end ??= result;
}

/** The command shortly before the step `at` whose output ends by naming `id`. */
function printerOf(session: Session, steps: readonly Step[], at: number, id: string): Step | undefined {
  if (!/^\d{4,}$/.test(id)) return undefined;
  return steps.slice(Math.max(0, at - NEAR_STEPS), at).findLast((step) => {
    const result = resultOf(step);
    if (step.call?.block.use !== "run" || !result || result.block.use === "log") return false;
    return blockText(session, result).slice(-200).split(/\D+/).includes(id);
  });
}
