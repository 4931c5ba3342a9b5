// What `cut`, `delete` and the editor share: selecting turns, and leaving notes.
import { PareError } from "../../plumbing/errors.ts";
import { removalNote } from "../../plumbing/model/note.ts";
import type { Selection } from "../../plumbing/model/selection.ts";
import type { Message, Session } from "../../plumbing/model/session.ts";
import type { ClosureOptions } from "../../plumbing/plan/pair_closure.ts";
import { listFlag, parsedFlag, usageError } from "../cli/command.ts";
import { counted } from "../output/numbers.ts";
import type { Selector } from "./explain.ts";
import { lastingChanges } from "./lasting_changes.ts";
import { areIndices, parseRanges } from "./ranges.ts";
import { closeSelection, completed, type Prepared } from "./run_edit.ts";

const TURN_HINT = "`pare read` shows the turns' numbers.";

export const removalFlags = {
  turn: listFlag("N,...", "Select these turns, such as 3 or 7-9, by the numbers that `pare read` shows"),
  note: parsedFlag("TEXT", "Leave this for the agent where the messages were, such as what was learnt", parseNote),
};

function parseNote(text: string): string {
  if (!text.trim()) throw usageError("the note is empty");
  return text;
}

/** The messages of the turns that `--turn` names, without those that no selection removes. */
export function messagesOfTurns({ turns }: Session, given: readonly string[] = []): Message[] {
  const indices = given.find(areIndices);
  if (indices !== undefined) {
    throw usageError(`--turn takes the number of a turn, and ${indices} is an index`, TURN_HINT);
  }
  return given.flatMap(parseRanges).flatMap(({ from, to }) => {
    if (to >= turns.length) {
      const cause = `turn ${to} is out of range: the session has ${counted(turns.length, "turn")}, counted from 0`;
      throw new PareError("out-of-range", cause, TURN_HINT);
    }
    return turns.slice(from, to + 1).flatMap(({ messages }) => messages.filter(({ fixed }) => !fixed));
  });
}

/** The drop of these messages, with the user's note that stands for them. */
export function selectionOf(messages: readonly Message[], note?: string): Selection[] {
  const indices = [...new Set(messages.map(({ index }) => index))].sort((a, b) => a - b);
  if (note === undefined) return indices;
  const removable = messages.filter(({ fixed }) => !fixed);
  const host = removable.find(({ live }) => live) ?? removable[0];
  return [{ indices }, ...host ? [{ op: "note", index: host.index, text: removalNote(note) } as const] : []];
}

export interface PreparedRemoval extends Prepared {
  /** The start of a pipeline that does the same. */
  readonly selector: Selector;
}

/** Like `prepare`, and tells the user and the model of the changes that stay on disk. */
export function prepareRemoval(
  session: Session,
  selection: readonly Selection[],
  options?: ClosureOptions,
): PreparedRemoval {
  const closed = closeSelection(session, selection, options),
    { notes, warnings } = lastingChanges(session, closed.edits);
  const prepared = completed(session, {
    edits: closed.edits.concat(notes),
    warnings: [...closed.warnings, ...warnings],
  });
  const indices = selection.filter((one) => typeof one === "number");
  const records = [
    ...indices.length ? [{ indices }] : [],
    ...selection.filter((one) => typeof one !== "number"),
    ...notes.map(({ path: _path, session_id: _id, ...note }) => note),
  ];
  return { ...prepared, selector: indices.length && records.length === 1 ? { indices } : { records } };
}
