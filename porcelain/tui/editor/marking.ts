// What the marking keys do to the rows under them, and the notes on those.
import { PareError } from "../../../plumbing/errors.ts";
import { removalNote } from "../../../plumbing/model/note.ts";
import type { Selection } from "../../../plumbing/model/selection.ts";
import type { Place } from "../../../plumbing/model/session.ts";
import { canStub } from "../../../plumbing/plan/pair_closure.ts";
import { SearchBox } from "../frame/search_box.ts";
import { adding, addressOf, type Mark, type MarkChange, type MarkEdit, type MarkOp, removing } from "./mark.ts";
import type { Marks } from "./marks.ts";
import type { Row } from "./rows.ts";

const UNFIT: Readonly<Record<MarkOp, string>> = {
  drop: "The rest of the session depends on this",
  fold: "Only steps that are still sent can be folded",
  stub: "Only results, images and injected text can be stubbed",
};

/** The edits that ask for `op` on a row: none if it holds nothing that `op` fits. */
function editsFor(row: Row, op: MarkOp): MarkEdit[] {
  const { turn, step, parent, places: [first] } = row;
  const ofBlocks = (places: readonly Place[]): MarkEdit[] =>
    places.map(({ message: { index }, at }) => ({ op, index, block: at }));
  if (op === "stub") return ofBlocks(row.places.filter(({ block }) => canStub(block) && !block.stubbed));
  if (op === "fold") {
    const { places } = parent?.step ? parent : row;
    return ofBlocks(places.filter(({ message, block }) => block.kind === "call" && message.live));
  }
  // A whole message takes its turn along. A prompt is marked that way, since its answers make no sense without it.
  const whole = turn ? [turn.anchor, ...turn.messages] : first.block.kind === "prompt" && parent ? [first.message] : [];
  const message = whole.find(({ fixed, blocks }) => !fixed && blocks.length);
  if (message) return [{ op, index: message.index }];
  return ofBlocks(step ? [first] : row.places);
}

/** The marks that `space` takes off a row. Those deeper inside a turn stay. */
function marksOn(marks: Marks, row: Row): Mark[] {
  if (row.kind === "turn") return editsFor(row, "drop").flatMap((edit) => marks.at(addressOf(edit)) ?? []);
  const own = marks.within(row.places);
  if (row.kind === "loose") return row.places.every((place) => marks.effectOn(place)?.op === "drop") ? own : [];
  const partner = row.places.map((place) => marks.effectOn(place)).find((effect) => effect?.pulledBy === "tool-pair");
  return own.length || !partner ? own : [partner.mark];
}

/** Marks the rows with `op`, in place of what they had. */
export function marking(marks: Marks, rows: readonly Row[], op: MarkOp): MarkChange[] {
  const edits = rows.flatMap((row) => editsFor(row, op));
  if (!edits.length) throw new PareError("bad-edit", UNFIT[op]);
  return [...rows.flatMap((row) => marksOn(marks, row)).map(removing), ...edits.map((edit) => adding({ edit }))];
}

/** Marks the rows with `op`, or unmarks them if they all are. Dropping unmarks whatever a row is marked with. */
export function toggling(marks: Marks, rows: readonly Row[], op: MarkOp): MarkChange[] {
  const present = op === "drop"
    ? rows.map((row) => marksOn(marks, row))
    : rows.flatMap((row) => editsFor(row, op)).map((edit) => marks.at(addressOf(edit)))
      .map((mark) => mark?.edit.op === op ? [mark] : []);
  if (present.length && present.every(({ length }) => length)) return present.flat().map(removing);
  if (rows.every(({ parent, places }) => parent && marks.effectOn(places[0])?.pulledBy === "turn")) {
    throw new PareError("bad-edit", "This goes with its turn", "Unmark the turn first.");
  }
  return marking(marks, rows, op);
}

/** Takes every mark off the rows and off what is inside them. */
export function clearing(marks: Marks, rows: readonly Row[]): MarkChange[] {
  return rows.flatMap((row) => [...marksOn(marks, row), ...marks.within(row.places)]).map(removing);
}

/** The notes that will stand where dropped rows were, and the line on which one is typed. */
export class Notes {
  readonly #texts = new Map<Row, string>();
  #typingFor: Row | undefined;
  readonly box: SearchBox = new SearchBox({ accept: () => this.#accept() }, "Note: ");

  constructor(readonly marks: Marks) {}

  edit(row: Row): Promise<void> {
    if (!this.#isDropped(row)) throw new PareError("bad-edit", "A note stands for what is dropped", "Press x first.");
    this.#typingFor = row;
    return this.box.open(this.#texts.get(row));
  }

  /** A row's note counts only while the row is dropped. */
  textOn(row: Row): string | undefined {
    return this.#isDropped(row) ? this.#texts.get(row) : undefined;
  }

  selection(): Selection[] {
    return [...this.#texts].filter(([row]) => this.#isDropped(row))
      .map(([row, text]) => ({ op: "note", index: row.places[0].message.index, text: removalNote(text) }));
  }

  #isDropped({ places }: Row): boolean {
    return places.every((place) => this.marks.effectOn(place)?.op === "drop");
  }

  #accept(): void {
    if (this.box.text) this.#texts.set(this.#typingFor!, this.box.text);
    else this.#texts.delete(this.#typingFor!);
  }
}
