import { PareError } from "../../../plumbing/errors.ts";
import { removalNote } from "../../../plumbing/model/note.ts";
import type { Selection } from "../../../plumbing/model/selection.ts";
import { SearchBox } from "../frame/search_box.ts";
import type { Marks } from "./marks.ts";
import type { Row } from "./rows.ts";

/** The notes that will stand where dropped rows were, and the line on which one is typed. */
export class Notes {
  readonly #texts = new Map<Row, string>();
  #typingFor: Row | undefined;
  readonly box: SearchBox = new SearchBox(
    { change: () => {}, cancel: () => {}, accept: () => this.#accept() },
    "Note: ",
  );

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
