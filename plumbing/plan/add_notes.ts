import type { Edit } from "../model/edit.ts";
import { MessageSet } from "../model/message_set.ts";
import { wrapNote } from "../model/note.ts";
import { isDropped, isRemoved, type Plan } from "../model/plan.ts";
import { referenceTo, tagOf } from "../model/reference.ts";
import type { Block, Message, Session } from "../model/session.ts";
import { placesOfStep, resultOf, type Step, threadSteps } from "../model/steps.ts";
import { changeOf } from "./make_plan.ts";
import { subjectOf } from "./stub_text.ts";

/** Said once, in the first note. */
export const FIRST_HEADING: string =
  "To save context, pare folded older tool calls into lists like this. They did run. " +
  "`pare recall REF` in the shell prints one with its result; REF is at the end of its line. " +
  "Read a file again before you edit it.";
const HEADING = "Folded:";

/** What a note says of a folded step. It has nothing from the result, which anyone may have written. */
export function foldSubject(session: Session, step: Step): string {
  const subject = step.call ? subjectOf(session, step.call) : "a result without its call";
  return resultOf(step)?.block.failed ? `${subject} (failed)` : subject;
}

/** Puts into a flat plan the note of each turn that has folded steps, and the notes that edits ask for. */
export function addNotes(session: Session, plan: Plan, edits: readonly Edit[]): void {
  const folds = new Set<Block>(), texts = new Map<number, string[]>();
  const add = (index: number, text: string): void =>
    void (texts.get(index) ?? texts.set(index, []).get(index)!).push(text);
  for (const edit of edits) if (edit.op === "fold") folds.add(session.messages[edit.index].blocks[edit.block ?? 0]);
  const steps = threadSteps(session), tag = tagOf(session.id);
  let lines: string[] = [], last: Message | undefined, heading = FIRST_HEADING, previous = "";
  const finish = (): void => {
    if (!last) return;
    add(last.index, `${heading}\n${lines.join("\n")}`);
    [lines, last, heading] = [[], undefined, HEADING];
  };
  for (const step of folds.size ? steps : []) {
    const places = placesOfStep(step);
    if (!folds.has(places[0].block)) continue;
    const end = places.at(-1)!.message;
    if (last && last.turn !== end.turn) finish();
    const subject = foldSubject(session, step), reference = referenceTo(tag, resultOf(step) ?? places[0]);
    // A run of edits to one file shares a line.
    lines.push(`${lines.length && subject === previous ? lines.pop() : subject} ${reference}`);
    previous = subject;
    if (!last || end.index > last.index) last = end;
  }
  finish();
  for (const edit of edits) if (edit.op === "note") add(edit.index, edit.text);
  if (texts.size) settle(session, plan, steps, texts);
}

/** Moves each note on until it parts no call from its result, no thinking from what it led to, and no response. */
function settle({ messages, thread }: Session, plan: Plan, steps: readonly Step[], texts: Map<number, string[]>): void {
  const written = new MessageSet(messages, plan.sequence), opened = new Int32Array(messages.length);
  for (const step of steps) {
    const { call } = step, result = resultOf(step);
    if (!call || !result || isRemoved(plan, call.message, call.at)) continue;
    opened[call.message.index]++;
    opened[result.message.index]--;
  }
  let waiting: string[] = [], open = 0, host: Message | undefined, response: string | null = null, thinking = false;
  const place = (): void => {
    if (!host || !waiting.length) return;
    changeOf(plan, host).note = wrapNote(waiting.join("\n\n"));
    waiting = [];
  };
  for (const message of thread) {
    const last = isDropped(plan, message)
      ? undefined
      : message.blocks.findLast((_, at) => !isRemoved(plan, message, at));
    if (last) {
      if (!open && !thinking && (response === null || message.response !== response)) place();
      thinking = last.kind === "thinking";
      if (message.role === "assistant") response = message.response;
    }
    open += opened[message.index];
    if (written.has(message)) host = message;
    for (const text of texts.get(message.index) ?? []) waiting.push(text);
    texts.delete(message.index);
  }
  // A note at a line that the fork does not have goes to the end.
  waiting = waiting.concat([...texts.values()].flat());
  place();
}
