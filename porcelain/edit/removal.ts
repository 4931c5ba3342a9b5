// What `cut`, `delete` and the editor share: selecting turns, and leaving notes.
import { PareError } from "../../plumbing/errors.ts";
import { removalNote } from "../../plumbing/model/note.ts";
import type { Selection } from "../../plumbing/model/selection.ts";
import type { Message, Session } from "../../plumbing/model/session.ts";
import type { ClosureOptions } from "../../plumbing/plan/pair_closure.ts";
import { type Flags, listFlag, parsedFlag, usageError } from "../cli/command.ts";
import { counted } from "../output/numbers.ts";
import type { Selector } from "./explain.ts";
import { lastingChanges } from "./lasting_changes.ts";
import { areIndices, parseRanges, type Range } from "./ranges.ts";
import { prepare, type Prepared } from "./run_edit.ts";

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

/** The drop of the selected messages and of the turns of `--turn`, with the note that stands for them. Throws if there are none. */
export function selectionOf(
  session: Session,
  selected: Selected,
  { turn, note }: Flags<typeof removalFlags>,
): Selection[] {
  const messages = [...selected.messages, ...messagesOfTurns(session, turn)];
  if (!messages.length) {
    throw new PareError("empty-plan", ["no messages are selected", ...selected.warnings].join("; "));
  }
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
  const prepared = prepare(session, selection, options, (edits) => lastingChanges(session, edits));
  const notes = prepared.edits.filter(({ reason }) => reason === "lasting-changes");
  const records = [...selection, ...notes.map(({ path: _path, session_id: _id, ...note }) => note)];
  return { ...prepared, selector: { records } };
}

export interface Selected {
  /** In file order. */
  readonly messages: readonly Message[];
  readonly warnings: readonly string[];
}

/** How a command counts messages. */
interface Counting {
  readonly messages: readonly Message[];
  /** The number of the first. */
  readonly first: 0 | 1;
  /** The words with which the command would name these messages one by one. */
  readonly naming: (numbers: readonly number[]) => string;
}

/**
 * The messages in these ranges, which must lie within the list. A compaction summary is all that is left of the history
 * before it, so a range passes over it: it is selected only by its own number.
 */
export function selectRanges({ messages, first, naming }: Counting, ranges: readonly Range[]): Selected {
  const chosen = new Set<Message>(), spanned = new Map<Message, number>();
  for (const { from, to, named } of ranges) {
    for (let number = from; number <= to; number++) {
      const message = messages[number - first];
      if (named || message.fixed || !message.blocks.some(({ use }) => use === "summary")) chosen.add(message);
      else spanned.set(message, number);
    }
  }
  const spared = [...spanned].filter(([message]) => !chosen.has(message)).map(([, number]) => number);
  const warnings = spared.length
    ? [`kept the compaction summary, which a range never removes: to remove it, name it with ${naming(spared)}`]
    : [];
  return { messages: [...chosen].sort((a, b) => a.index - b.index), warnings };
}
