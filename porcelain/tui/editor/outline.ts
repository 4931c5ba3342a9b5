import { labelledText } from "../../../plumbing/model/describe_message.ts";
import type { Place, Session } from "../../../plumbing/model/session.ts";
import { Cursor } from "../frame/cursor.ts";
import type { Searchable } from "../frame/finder.ts";
import { childrenOf, isSamePlace, type Row, topOf, topRows } from "./rows.ts";

/** The rows in view: which are open, their order and the cursor. A search goes through every block, in the turns' order. */
export class Outline implements Searchable {
  readonly tops: readonly Row[];
  readonly cursor: Cursor = new Cursor(() => this.rows.length);
  rows: Row[];
  byWeight = false;
  #open = new Set<Row>();
  /** Closed rows that still show a few of their children. */
  #partlyOpen = new Map<Row, readonly Row[]>();
  readonly #blocks: { readonly top: Row; readonly place: Place }[] = [];
  readonly #firstBlock = new Map<Row, number>();
  /** The block that a search found, and the row that shows it. */
  #found: { readonly position: number; readonly row: Row } | undefined;

  constructor(readonly session: Session) {
    this.tops = topRows(session);
    this.rows = [...this.tops];
    for (const top of this.tops) {
      // Worked out now, so that opening every turn is quick.
      childrenOf(session, top);
      this.#firstBlock.set(top, this.#blocks.length);
      for (const place of top.places) this.#blocks.push({ top, place });
    }
  }

  get current(): Row {
    return this.rows[this.cursor.at];
  }

  /** The block that a search found, while the cursor is on its row. */
  get foundPlace(): Place | undefined {
    return this.#found?.row === this.current ? this.#blocks[this.#found.position].place : undefined;
  }

  isOpen(row: Row): boolean {
    return this.#open.has(row);
  }

  /** Whether any of a row's children are in view. */
  showsInside(row: Row): boolean {
    return this.isOpen(row) || this.#partlyOpen.has(row);
  }

  /** Brings the children that pass `test` into view, without the hundreds that opening their turns might. */
  expose(test: (row: Row) => boolean): void {
    this.#partlyOpen = new Map(this.tops.filter(test).map((top) => [top, childrenOf(this.session, top).filter(test)]));
    this.#arrange(topOf(this.current));
  }

  setOpen(row: Row, open: boolean): void {
    if (row.kind === "block") return;
    const at = this.rows.indexOf(row), after = this.rows.slice(at + this.#unfolded(row).length);
    this.#partlyOpen.delete(row);
    if (open) this.#open.add(row);
    else this.#open.delete(row);
    this.rows = this.rows.slice(0, at).concat(this.#unfolded(row), after);
  }

  /** Closes everything if anything is open, and otherwise opens every turn. */
  toggleAll(): void {
    const top = topOf(this.current);
    this.#open = new Set(this.tops.some((row) => this.showsInside(row)) ? [] : this.tops);
    this.#partlyOpen = new Map();
    this.#arrange(top);
  }

  /** Heaviest first, at the heaviest; or in file order again, on the same row. */
  toggleOrder(): void {
    this.byWeight = !this.byWeight;
    this.#arrange(this.current);
    if (this.byWeight) this.cursor.moveTo(0);
  }

  goTo(row: Row): void {
    this.cursor.moveTo(this.rows.indexOf(row));
  }

  /** Opens the block's turn, and goes to its row, or to its step while that is closed. */
  show(position: number): void {
    const { top, place } = this.#blocks[position];
    this.setOpen(top, true);
    let row = top;
    while (this.isOpen(row)) {
      row = childrenOf(this.session, row).find(({ places }) => places.some((other) => isSamePlace(other, place)))!;
    }
    this.goTo(row);
    this.#found = { position, row };
  }

  count(): number {
    return this.#blocks.length;
  }

  text(position: number): string {
    return labelledText(this.session, this.#blocks[position].place);
  }

  position(): number {
    const row = this.current, top = topOf(row);
    if (this.#found?.row === row) return this.#found.position;
    return this.#firstBlock.get(top)! + Math.max(0, top.places.findIndex((place) => isSamePlace(place, row.places[0])));
  }

  bookmark(): () => void {
    const { rows, cursor: { at } } = this, open = new Set(this.#open), partlyOpen = new Map(this.#partlyOpen);
    return () => {
      this.rows = rows;
      this.#open = new Set(open);
      this.#partlyOpen = new Map(partlyOpen);
      this.cursor.at = at;
    };
  }

  #arrange(current: Row): void {
    this.rows = this.#ordered(this.tops).flatMap((row) => this.#unfolded(row));
    this.goTo(current);
  }

  #ordered(rows: readonly Row[]): readonly Row[] {
    return this.byWeight ? rows.toSorted((a, b) => b.tokens - a.tokens) : rows;
  }

  #unfolded(row: Row): Row[] {
    const children = this.isOpen(row) ? childrenOf(this.session, row) : this.#partlyOpen.get(row) ?? [];
    return [row, ...this.#ordered(children).flatMap((child) => this.#unfolded(child))];
  }
}
