// What `cut` and `delete` share: selecting turns, and leaving a note.
import { PareError } from "../../plumbing/errors.ts";
import { removalNote } from "../../plumbing/model/note.ts";
import type { Selection } from "../../plumbing/model/selection.ts";
import type { Message, Session } from "../../plumbing/model/session.ts";
import { listFlag, parsedFlag, usageError } from "../cli/command.ts";
import type { Selector } from "./explain.ts";
import { areIndices, parseRanges } from "./ranges.ts";

export const removalFlags = {
  turn: listFlag("N,...", "Select these turns, counted from 0 as `pare heatmap` and `pare ls-turns` do"),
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
    throw usageError(`--turn takes the number of a turn, and ${indices} is an index`, "`pare heatmap` shows both.");
  }
  return given.flatMap(parseRanges).flatMap(({ from, to }) => {
    if (to >= turns.length) {
      const cause = `turn ${to} is out of range: the session has ${turns.length} turns, counted from 0`;
      throw new PareError("out-of-range", cause, "`pare heatmap` shows their numbers.");
    }
    return turns.slice(from, to + 1).flatMap(({ messages }) => messages.filter(({ fixed }) => !fixed));
  });
}

/** The drop of these messages with the note that stands for them, as a selection and as a pipeline would start. */
export function removalOf(messages: readonly Message[], note?: string): { selection: Selection[]; selector: Selector } {
  const indices = [...new Set(messages.map(({ index }) => index))].sort((a, b) => a - b);
  if (note === undefined) return { selection: indices, selector: { indices } };
  const removable = messages.filter(({ fixed }) => !fixed);
  const host = removable.find(({ live }) => live) ?? removable[0];
  const records = [{ indices }, ...host ? [{ op: "note", index: host.index, text: removalNote(note) } as const] : []];
  return { selection: records, selector: { records } };
}
